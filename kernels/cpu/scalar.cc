#include "kernels/cpu/scalar.h"

#include <array>

#include "kernels/cpu/target.h"

namespace lanewise::cpu {

std::optional<expr::Element> EvaluateScalar(const ops::Op& op, DType compute,
                                            absl::Span<const expr::Element> operands) {
  alignas(16) std::array<expr::Element, ops::kMaxOperands> aligned;
  std::array<Operand, ops::kMaxOperands> values;
  std::array<const Operand*, ops::kMaxOperands> pointers = {};
  for (size_t i = 0; i < operands.size(); ++i) {
    aligned[i] = operands[i];
    values[i].data = aligned[i].data();
    pointers[i] = &values[i];
  }
  // The portable loops are one element wide.
  const Loop loop = Target::Supported().back().OpLoop(op, compute);
  alignas(16) expr::Element result = {};
  if (loop(pointers.data(), result.data(), 1)) return std::nullopt;
  return result;
}

}  // namespace lanewise::cpu
