// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <istream>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/io/npy_header.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cli {

// Reads up to the data. Unless `in` is a pipe, also checks that all the data is there.
absl::StatusOr<NpyHeader> ReadNpyHeader(std::istream& in);

// Reads the data that `header` describes, of any order and endianness.
absl::StatusOr<Tensor> ReadNpyData(std::istream& in, const NpyHeader& header);

// What precedes a tensor's bytes in its file. Fails for a dtype that NumPy lacks.
absl::StatusOr<std::string> NpyPreamble(const TensorSpec& spec);

}  // namespace lanewise::cli
