#include "server/memory_budget.h"

#include "absl/strings/str_cat.h"

namespace lanewise::server {

absl::StatusOr<MemoryBudget::Grant> MemoryBudget::Reserve(size_t bytes) {
  if (bytes > limit_) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the request needs ", bytes, " bytes, which is over the memory limit of ", limit_));
  }
  size_t used = used_;
  do {
    if (bytes > limit_ - used)
      return absl::UnavailableError("the server's memory is in use; retry shortly");
  } while (!used_.compare_exchange_weak(used, used + bytes));
  return Grant(this, bytes);
}

}  // namespace lanewise::server
