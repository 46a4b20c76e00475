// The header of a NumPy .npy file: a Python dictionary of the dtype, the order and the shape.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "kernels/tensor/shape.h"

namespace lanewise::cli {

struct NpyHeader {
  TensorSpec spec;
  bool big_endian = false;
  bool fortran_order = false;
};

absl::StatusOr<NpyHeader> ParseNpyHeader(std::string_view text);

// For a little-endian, row-major array, without padding. Fails for a dtype that NumPy lacks.
absl::StatusOr<std::string> NpyHeaderText(const TensorSpec& spec);

}  // namespace lanewise::cli
