#include "kernels/cuda/kernel_cache.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "kernels/base/resources.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/codegen.h"
#include "kernels/cuda/nvrtc.h"

namespace lanewise::cuda {
namespace {

constexpr size_t kCacheBytes = 128 << 20;
// The least that an entry counts for, which also bounds the count of loaded kernels.
constexpr size_t kEntryBytes = 64 << 10;
constexpr size_t kMaxPendingCompiles = 64;
constexpr absl::Duration kLongestCompile = absl::Seconds(60);

std::string KeyOf(const expr::Pass& pass, const KernelShape& shape) {
  return shape.Key() + pass.structure;
}

KernelCache::Result Build(int gpu, int architecture, const expr::Pass& pass,
                          const KernelShape& shape, GiveUp give_up, size_t& bytes) {
  Kernel kernel{shape, SegmentLayout(pass, shape)};
  if (kernel.layout.capacity == 0) {
    return absl::ResourceExhaustedError(
        "the expression's views and constants are over the limit of 32 KiB of arguments for a CUDA "
        "kernel");
  }
  ABSL_ASSIGN_OR_RETURN(const std::string cubin,
                        CompileToCubin(KernelSource(pass, shape), architecture, give_up));
  bytes += cubin.size();
  ABSL_RETURN_IF_ERROR(Check(cudaSetDevice(gpu)));
  ABSL_ASSIGN_OR_RETURN(kernel.function, Function::Load(cubin));
  if (shape.small_cache) {
    ABSL_RETURN_IF_ERROR(Check(cudaFuncSetAttribute(kernel.function.handle,
                                                    cudaFuncAttributePreferredSharedMemoryCarveout,
                                                    cudaSharedmemCarveoutMaxShared)));
  }
  return std::make_shared<const Kernel>(std::move(kernel));
}

}  // namespace

absl::StatusOr<Function> Function::Load(const std::string& cubin) {
  Function function;
  cudaLibrary_t library = nullptr;
  ABSL_RETURN_IF_ERROR(
      Check(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0)));
  function.library.reset(library, cudaLibraryUnload);
  ABSL_RETURN_IF_ERROR(Check(cudaLibraryGetKernel(&function.handle, library, kKernelName)));
  // Loading is lazy; this makes it happen here rather than in the first launch.
  cudaFuncAttributes attributes;
  ABSL_RETURN_IF_ERROR(Check(cudaFuncGetAttributes(&attributes, function.handle)));
  return function;
}

KernelCache::KernelCache(int gpu, int architecture)
    : gpu_(gpu),
      architecture_(architecture),
      kernels_(kCacheBytes),
      pool_("lanewise-nvrtc", std::clamp(AvailableCpus() / 4, 1, 4)) {}

std::shared_ptr<const Kernel> KernelCache::Find(const expr::Pass& pass, const KernelShape& shape) {
  const std::string key = KeyOf(pass, shape);
  const Lock lock(mutex_);
  const Result* cached = kernels_.Find(key);
  return cached == nullptr ? nullptr : cached->value_or(nullptr);
}

CacheCounts KernelCache::Counts() {
  const Lock lock(mutex_);
  return kernels_.counts();
}

void KernelCache::Get(const expr::Pass& pass, const KernelShape& shape, Waiter waiter) {
  const std::string key = KeyOf(pass, shape);
  Result result = absl::UnavailableError("too many CUDA kernels are being compiled");
  {
    const Lock lock(mutex_);
    if (const Result* cached = kernels_.Find(key)) {
      result = *cached;
    } else if (compiling_.contains(key) ||
               compiling_.size() <
                   (waiter ? kMaxPendingCompiles : static_cast<size_t>(pool_.size()))) {
      const auto [entry, is_new] = compiling_.try_emplace(key);
      if (waiter) entry->second.push_back(std::move(waiter));
      if (is_new) {
        pool_.Post([this, key, pass, shape] { Compile(key, pass, shape); });
      }
      return;
    }
  }
  if (waiter) std::move(waiter)(result);
}

void KernelCache::Compile(const std::string& key, const expr::Pass& pass,
                          const KernelShape& shape) {
  size_t bytes = kEntryBytes + key.size();
  // On Linux this is the thread's priority: requests come before compiles.
  setpriority(PRIO_PROCESS, 0, 10);
  const auto give_up = [this, end = absl::Now() + kLongestCompile] {
    return stopping_ || absl::Now() > end;
  };
  const Result result = Build(gpu_, architecture_, pass, shape, give_up, bytes);
  std::vector<Waiter> waiters;
  {
    const Lock lock(mutex_);
    if (!absl::IsUnavailable(result.status())) kernels_.Insert(key, result, bytes);
    waiters = std::move(compiling_.extract(key).mapped());
  }
  for (Waiter& waiter : waiters) std::move(waiter)(result);
}

}  // namespace lanewise::cuda
