// The NAME[:DTYPE]=VALUES and NAME[:DTYPE]=FILE arguments of `lanewise eval`.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "client/pipe.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cli {

// Fails with the list of dtypes.
absl::StatusOr<DType> ParseDType(std::string_view name);

inline constexpr size_t kLargeFileBytes = 2 << 20;

struct Inputs {
  std::map<std::string, Tensor> in_memory;
  // Large row-major files that are no pipes. They are read and converted a chunk at a time.
  client::Sources on_disk;
};

// A word without "=" continues the values before it, since a shell splits `x=1, 2` in two.
absl::StatusOr<Inputs> ReadInputs(absl::Span<const std::string> words);

}  // namespace lanewise::cli
