#include "client/buffer_pool.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"

namespace lanewise::client {

absl::StatusOr<Buffer> BufferPool::Allocate(size_t size) {
  if (size < kSmallest || size > limit_) return Buffer::OnHost(size);
  ABSL_ASSIGN_OR_RETURN(Buffer block, TakeBlock(size));
  const auto give_back = [block, pool = weak_from_this()](std::byte*) mutable {
    if (const auto alive = pool.lock()) alive->Keep(std::move(block));
  };
  return Buffer({block.data(), give_back}, size, {});
}

absl::StatusOr<Buffer> BufferPool::TakeBlock(size_t size) {
  const absl::MutexLock lock(mutex_);
  const auto spare = std::ranges::find_if(spares_, [size](const Buffer& block) {
    return block.size() >= size && block.size() <= size + size / 4;
  });
  if (spare == spares_.end()) return Buffer::OnHost(size);
  Buffer block = std::move(*spare);
  spares_.erase(spare);
  spare_bytes_ -= block.size();
  return block;
}

void BufferPool::Keep(Buffer block) {
  const absl::MutexLock lock(mutex_);
  spare_bytes_ += block.size();
  spares_.push_front(std::move(block));
  for (; spare_bytes_ > limit_; spares_.pop_back()) spare_bytes_ -= spares_.back().size();
}

}  // namespace lanewise::client
