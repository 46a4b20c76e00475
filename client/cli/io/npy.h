// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <istream>
#include <string>

#include "absl/status/statusor.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cli {

// Reads one array of any order and endianness. `in` may be a pipe.
absl::StatusOr<Tensor> ReadNpy(std::istream& in);

// What precedes a tensor's bytes in its file. Fails for a dtype that NumPy lacks.
absl::StatusOr<std::string> NpyPreamble(const TensorSpec& spec);

}  // namespace lanewise::cli
