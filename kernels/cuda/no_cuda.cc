// Linked in place of the CUDA back end when the build leaves that out.
#include "kernels/cuda/backend.h"

namespace lanewise::cuda {

absl::StatusOr<std::vector<std::unique_ptr<Backend>>> MakeBackends(const Options& /*options*/) {
  return absl::FailedPreconditionError("this build has no CUDA back end");
}

}  // namespace lanewise::cuda
