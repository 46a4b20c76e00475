#include "kernels/cuda/memory.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "kernels/cuda/check.h"

namespace lanewise::cuda {
namespace {

constexpr size_t kSlabBytes = 256 << 10;
constexpr size_t kLargestInSlab = kSlabBytes / 8;
// What each pool keeps of the memory that nobody uses.
constexpr size_t kIdleBytes = size_t{2} << 30;

size_t RoundUp(size_t size, size_t step) { return (size + step - 1) / step * step; }

}  // namespace

PinnedPool::~PinnedPool() {
  for (const auto& [size, block] : idle_) cudaFreeHost(block);
}

absl::StatusOr<Buffer> PinnedPool::Allocate(size_t bytes) {
  constexpr Location kPinned{Location::Kind::kPinned};
  if (bytes > kLargestInSlab) {
    // Four sizes to a doubling.
    ABSL_ASSIGN_OR_RETURN(auto block, TakeBlock(RoundUp(bytes, std::bit_floor(bytes) / 4)));
    return Buffer(std::move(block), bytes, kPinned);
  }
  const size_t size = RoundUp(std::max<size_t>(bytes, 1), 2 * Buffer::kAlignment);
  const Lock lock(slab_mutex_);
  std::shared_ptr<std::byte> slab = slab_.lock();
  if (slab == nullptr || slab_used_ + size > kSlabBytes) {
    ABSL_ASSIGN_OR_RETURN(slab, TakeBlock(kSlabBytes));
    slab_ = slab;
    slab_used_ = 0;
  }
  std::byte* start = slab.get() + slab_used_;
  slab_used_ += size;
  return Buffer({std::move(slab), start}, bytes, kPinned);
}

size_t PinnedPool::HeldBytes() {
  const Lock lock(mutex_);
  return used_bytes_ + idle_bytes_;
}

absl::StatusOr<std::shared_ptr<std::byte>> PinnedPool::TakeBlock(size_t size) {
  ABSL_ASSIGN_OR_RETURN(void* block, Reserve(size));
  if (block == nullptr) {
    absl::Status pinned =
        Check(cudaHostAlloc(&block, size, cudaHostAllocPortable | cudaHostAllocMapped));
    if (!pinned.ok()) {
      Release(nullptr, size);
      return pinned;
    }
  }
  // The slab's weak pointer keeps its deleter alive, so that lets go of the pool itself.
  return std::shared_ptr<std::byte>(static_cast<std::byte*>(block),
                                    [pool = shared_from_this(), size](std::byte* freed) mutable {
                                      std::exchange(pool, nullptr)->Release(freed, size);
                                    });
}

absl::StatusOr<std::byte*> PinnedPool::Reserve(size_t size) {
  std::vector<std::byte*> evicted;
  // After the lock is gone, since freeing waits for the GPUs.
  const absl::Cleanup free = [&] { std::ranges::for_each(evicted, cudaFreeHost); };
  const Lock lock(mutex_);
  if (used_bytes_ + size > limit_) {
    return absl::UnavailableError("the pool of pinned memory is full");
  }
  used_bytes_ += size;
  if (const auto found = idle_.find(size); found != idle_.end()) {
    idle_bytes_ -= size;
    return idle_.extract(found).mapped();
  }
  while (used_bytes_ + idle_bytes_ > limit_ ||
         (!idle_.empty() && idle_bytes_ + size > kIdleBytes)) {
    const auto largest = idle_.extract(std::prev(idle_.end()));
    idle_bytes_ -= largest.key();
    evicted.push_back(largest.mapped());
  }
  return nullptr;
}

void PinnedPool::Release(std::byte* block, size_t size) {
  {
    const Lock lock(mutex_);
    used_bytes_ -= size;
    if (block != nullptr && idle_bytes_ + size <= kIdleBytes) {
      idle_.emplace(size, block);
      idle_bytes_ += size;
      return;
    }
  }
  cudaFreeHost(block);
}

absl::StatusOr<std::shared_ptr<DevicePool>> DevicePool::Make(int gpu, size_t limit) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, gpu};
  cudaMemPool_t handle = nullptr;
  ABSL_RETURN_IF_ERROR(Check(cudaMemPoolCreate(&handle, &properties)));
  auto pool = std::make_shared<DevicePool>(gpu, handle, limit);
  uint64_t kept = std::min(kIdleBytes, limit);
  ABSL_RETURN_IF_ERROR(
      Check(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &kept)));
  return pool;
}

absl::StatusOr<Buffer> DevicePool::Allocate(size_t bytes) {
  ABSL_ASSIGN_OR_RETURN(MemoryBudget::Grant grant, budget_.Reserve(bytes));
  ABSL_RETURN_IF_ERROR(Check(cudaSetDevice(gpu_)));
  void* block = nullptr;
  ABSL_RETURN_IF_ERROR(Check(
      cudaMallocFromPoolAsync(&block, std::max<size_t>(bytes, 1), pool_, cudaStreamPerThread)));
  auto free = [pool = shared_from_this(), grant = std::move(grant)](std::byte* freed) mutable {
    cudaSetDevice(pool->gpu_);
    cudaFreeAsync(freed, cudaStreamPerThread);
    grant.ShrinkTo(0);
  };
  return Buffer({static_cast<std::byte*>(block), std::move(free)}, bytes,
                {Location::Kind::kDevice, gpu_});
}

}  // namespace lanewise::cuda
