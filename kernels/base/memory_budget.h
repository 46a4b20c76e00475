// Counts the memory that requests hold, and refuses those that do not fit.
#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

#include "absl/status/statusor.h"

namespace lanewise {

// Thread-safe. It outlives its grants.
class MemoryBudget {
 public:
  // Returns its bytes when destroyed.
  class Grant {
   public:
    Grant() = default;
    Grant(Grant&& other) noexcept { *this = std::move(other); }
    Grant& operator=(Grant&& other) noexcept {
      std::swap(budget_, other.budget_);
      std::swap(bytes_, other.bytes_);
      return *this;
    }
    ~Grant() { ShrinkTo(0); }

    // Returns all but `bytes`.
    void ShrinkTo(size_t bytes) {
      if (bytes < bytes_) budget_->used_ -= std::exchange(bytes_, bytes) - bytes;
    }

    // Moves `bytes` of its bytes into a grant of their own.
    Grant Split(size_t bytes) {
      bytes_ -= bytes;
      return {budget_, bytes};
    }

   private:
    friend class MemoryBudget;
    Grant(MemoryBudget* budget, size_t bytes) : budget_(budget), bytes_(bytes) {}

    MemoryBudget* budget_ = nullptr;
    size_t bytes_ = 0;
  };

  // `kind` names the memory in messages.
  explicit MemoryBudget(size_t limit, const char* kind = "memory") : limit_(limit), kind_(kind) {}

  // RESOURCE_EXHAUSTED if `bytes` can never fit, UNAVAILABLE if they do not fit now.
  absl::StatusOr<Grant> Reserve(size_t bytes);

  // Makes a grant of this budget at least `bytes`; fails as Reserve does.
  absl::Status GrowTo(size_t bytes, Grant& grant);

  size_t used() const { return used_; }
  size_t limit() const { return limit_; }

 private:
  const size_t limit_;
  const char* const kind_;
  std::atomic<size_t> used_ = 0;
};

}  // namespace lanewise
