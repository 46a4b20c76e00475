// Reuses the memory of large outputs. The page faults of new memory cost more than receiving the
// bytes that fill it, and allocators give large blocks back to the kernel or keep them by thread.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::client {

// Thread-safe. A shared_ptr must own it. Its buffers may outlive it.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  // Smaller buffers come from the allocator, and go back to it.
  static constexpr size_t kSmallest = 1 << 20;

  // Keeps at most `limit` bytes that are not in use.
  explicit BufferPool(size_t limit) : limit_(limit) {}

  // Uninitialised host memory.
  absl::StatusOr<Buffer> Allocate(size_t size) ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  // A spare block that is at most a quarter too large, or else a new one.
  absl::StatusOr<Buffer> TakeBlock(size_t size) ABSL_LOCKS_EXCLUDED(mutex_);
  void Keep(Buffer block) ABSL_LOCKS_EXCLUDED(mutex_);

  const size_t limit_;
  absl::Mutex mutex_;
  std::deque<Buffer> spares_ ABSL_GUARDED_BY(mutex_);  // The newest first.
  size_t spare_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace lanewise::client
