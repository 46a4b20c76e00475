// What is under test: one op in one compute dtype, with its test row.
#pragma once

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "kernels/cpu/target.h"
#include "tests/accuracy/element.h"

namespace lanewise::accuracy {

struct Outputs {
  std::vector<Element> elements;
  bool fault = false;
};

struct Subject {
  const ops::Op& op;
  const Row& row;
  DType dtype;

  DType OperandType(size_t index) const { return op.OperandType(index, dtype); }
  DType ResultType() const { return op.ResultType(dtype); }

  // Whether the operand is the same in all lanes of a call.
  bool IsUniform(size_t index) const { return op.IsSingle(index); }

  // Runs the loop. Samples with equal uniform operands share a call, in their order.
  Outputs Run(const cpu::Target& target, absl::Span<const Sample> samples) const;

  // Such as "Add<float32>(1, 2)".
  std::string Describe(const Sample& sample) const;
};

// One for each dtype that `op` has a loop for.
std::vector<Subject> SubjectsOf(const ops::Op& op, const Row& row);

inline const cpu::Target& FastestTarget() { return cpu::Target::Supported().front(); }

}  // namespace lanewise::accuracy
