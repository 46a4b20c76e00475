// The CUDA pool: a back end for each GPU, with fused kernels that are compiled when first needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/backend/backend.h"

namespace lanewise::cuda {

struct Options {
  // For all GPUs together.
  size_t pinned_bytes = size_t{4} << 30;
  // For tensors on each GPU. They never take more than nine tenths of its memory.
  size_t device_bytes = SIZE_MAX;
};

// One for each visible GPU that works; the log says why another does not. With none, it fails with
// FAILED_PRECONDITION and the reason.
absl::StatusOr<std::vector<std::unique_ptr<Backend>>> MakeBackends(const Options& options = {});

}  // namespace lanewise::cuda
