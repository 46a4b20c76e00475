// A model: an expression with named, typed inputs and outputs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "kernels/expr/compiler.h"
#include "kernels/ops/table.h"
#include "kernels/tensor/shape.h"

namespace lanewise::server {

inline constexpr std::string_view kModelVersion = "1";

// In a declared shape, a dimension of any size.
inline constexpr int64_t kFreeSize = -1;

struct Model {
  struct Tensor {
    std::string name;
    TensorSpec spec;
    absl::Cord data;  // Of a constant.
  };

  // What the model of an op has besides. Its inputs may have any shapes.
  struct OpCall {
    const ops::Function* function = nullptr;
    // The parameter that each input is passed for.
    std::vector<std::string_view> operands;
    // Those that are no tensors and have no default. `expression` passes samples for them.
    std::vector<std::string_view> required;
  };

  bool IsOp() const { return call.function != nullptr; }

  std::string name;
  std::string expression;
  std::vector<Tensor> inputs;
  std::vector<Tensor> constants;
  std::vector<Tensor> outputs;
  OpCall call;
};

// `status`, with the model's name before its message.
absl::Status InModel(std::string_view name, const absl::Status& status);

// Compiles the expression against the inputs and constants, and gives what it makes of them. A
// dimension that depends on a free one is free.
absl::StatusOr<std::vector<TensorSpec>> OutputsOf(const Model& model, expr::Compiler& compiler);

}  // namespace lanewise::server
