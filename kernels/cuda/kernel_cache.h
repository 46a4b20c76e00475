// Compiled kernels for one GPU architecture. Compiles run on threads of their own.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "kernels/base/lru_cache.h"
#include "kernels/base/mutex.h"
#include "kernels/base/thread_pool.h"
#include "kernels/cuda/shape.h"

namespace lanewise::cuda {

// Loaded until its last copy is gone.
struct Function {
  // Onto the current GPU.
  static absl::StatusOr<Function> Load(const std::string& cubin);

  cudaKernel_t handle = nullptr;
  std::shared_ptr<void> library;
};

struct Kernel {
  KernelShape shape;
  SegmentLayout layout;
  Function function;
};

// Thread-safe.
class KernelCache {
 public:
  using Result = absl::StatusOr<std::shared_ptr<const Kernel>>;
  using Waiter = absl::AnyInvocable<void(const Result&) &&>;

  // `gpu` is any of that architecture.
  KernelCache(int gpu, int architecture);
  // Gives up the compiles that are under way.
  ~KernelCache() { stopping_ = true; }

  // Calls `waiter`, if there is one, here or on a compile thread. Gives UNAVAILABLE if too many
  // compiles wait already; most places are kept for those with a waiter. A failure to compile, or
  // to do so within the time limit, is remembered.
  void Get(const expr::Pass& pass, const KernelShape& shape, Waiter waiter)
      ABSL_LOCKS_EXCLUDED(mutex_);

  // The kernel if it is compiled, else null.
  std::shared_ptr<const Kernel> Find(const expr::Pass& pass, const KernelShape& shape)
      ABSL_LOCKS_EXCLUDED(mutex_);

  CacheCounts Counts() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  void Compile(const std::string& key, const expr::Pass& pass, const KernelShape& shape)
      ABSL_LOCKS_EXCLUDED(mutex_);

  const int gpu_;
  const int architecture_;
  Mutex mutex_;
  LruCache<Result> kernels_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, std::vector<Waiter>> compiling_ ABSL_GUARDED_BY(mutex_);
  std::atomic<bool> stopping_ = false;
  ThreadPool pool_;
};

}  // namespace lanewise::cuda
