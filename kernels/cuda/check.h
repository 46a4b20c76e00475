// Turns the CUDA runtime's errors into statuses.
#pragma once

#include <cuda_runtime_api.h>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace lanewise::cuda {

// Lack of memory is UNAVAILABLE, since a retry may succeed; the rest is INTERNAL.
inline absl::Status Check(cudaError_t error) {
  if (error == cudaSuccess) return absl::OkStatus();
  return {error == cudaErrorMemoryAllocation ? absl::StatusCode::kUnavailable
                                             : absl::StatusCode::kInternal,
          absl::StrCat("CUDA: ", cudaGetErrorString(error))};
}

}  // namespace lanewise::cuda
