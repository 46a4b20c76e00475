#include "kernels/base/memory_budget.h"

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace lanewise {

absl::StatusOr<MemoryBudget::Grant> MemoryBudget::Reserve(size_t bytes) {
  Grant grant(this, 0);
  ABSL_RETURN_IF_ERROR(GrowTo(bytes, grant));
  return grant;
}

absl::Status MemoryBudget::GrowTo(size_t bytes, Grant& grant) {
  if (bytes <= grant.bytes_) return absl::OkStatus();
  if (bytes > limit_) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the request needs ", bytes, " bytes, which is over the ", kind_, " limit of ", limit_));
  }
  const size_t more = bytes - grant.bytes_;
  size_t used = used_;
  do {
    if (more > limit_ - used) {
      return absl::UnavailableError(
          absl::StrCat("the server's ", kind_, " is in use; retry shortly"));
    }
  } while (!used_.compare_exchange_weak(used, used + more));
  grant.bytes_ = bytes;
  return absl::OkStatus();
}

}  // namespace lanewise
