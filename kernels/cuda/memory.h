// Pools of pinned host memory and of device memory. Both are thread-safe, and live as long as any
// of their buffers.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <map>
#include <memory>

#include "absl/status/statusor.h"
#include "kernels/base/memory_budget.h"
#include "kernels/base/mutex.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cuda {

// Pinning pages takes about as long as copying them ten times, so freed blocks are kept for reuse.
class PinnedPool : public std::enable_shared_from_this<PinnedPool> {
 public:
  explicit PinnedPool(size_t limit) : limit_(limit) {}
  ~PinnedPool();

  // UNAVAILABLE if it would take the pool beyond its limit.
  absl::StatusOr<Buffer> Allocate(size_t bytes) ABSL_LOCKS_EXCLUDED(slab_mutex_, mutex_);

  // In use or idle.
  size_t HeldBytes() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  absl::StatusOr<std::shared_ptr<std::byte>> TakeBlock(size_t size) ABSL_LOCKS_EXCLUDED(mutex_);
  // An idle block of that size, or null after making room for a new one.
  absl::StatusOr<std::byte*> Reserve(size_t size) ABSL_LOCKS_EXCLUDED(mutex_);
  // `block` is null if pinning it failed.
  void Release(std::byte* block, size_t size) ABSL_LOCKS_EXCLUDED(mutex_);

  const size_t limit_;
  // Small buffers are cut from a slab one after the other. It is reused once all are gone.
  Mutex slab_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  std::weak_ptr<std::byte> slab_ ABSL_GUARDED_BY(slab_mutex_);
  size_t slab_used_ ABSL_GUARDED_BY(slab_mutex_) = 0;
  Mutex mutex_;
  std::multimap<size_t, std::byte*> idle_ ABSL_GUARDED_BY(mutex_);
  size_t idle_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t used_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

class DevicePool : public std::enable_shared_from_this<DevicePool> {
 public:
  static absl::StatusOr<std::shared_ptr<DevicePool>> Make(int gpu, size_t limit);

  DevicePool(int gpu, cudaMemPool_t pool, size_t limit)
      : gpu_(gpu), pool_(pool), budget_(limit, "GPU memory") {}
  ~DevicePool() { cudaMemPoolDestroy(pool_); }

  // Valid at once for work on this thread's stream, and elsewhere once that has been waited for.
  // Only work that is queued on the stream of the thread that frees it may outlast it. Fails beyond
  // the limit as MemoryBudget does.
  absl::StatusOr<Buffer> Allocate(size_t bytes);

  const MemoryBudget& budget() const { return budget_; }

 private:
  const int gpu_;
  cudaMemPool_t pool_;
  MemoryBudget budget_;
};

}  // namespace lanewise::cuda
