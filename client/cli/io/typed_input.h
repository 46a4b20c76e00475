// Tensors typed on the command line.
#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cli {

// Reads a lone number as a 0-d tensor, or lists, which may nest, with commas or spaces between
// their items. Without a `dtype` it is float64, or bool if every value is true or false, or
// complex128 if any is complex.
absl::StatusOr<Tensor> ParseTypedTensor(std::string_view text, std::optional<DType> dtype);

}  // namespace lanewise::cli
