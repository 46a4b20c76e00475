#include "server/memory_guard.h"

#include <algorithm>
#include <utility>

#include "absl/log/absl_log.h"
#include "server/heap.h"

namespace lanewise::server {
namespace {

constexpr size_t kMiB = 1 << 20;
constexpr absl::Duration kKeepUnused = absl::Seconds(3);

// Beyond the budget: messages, caches and connections, and with a GPU its compiler.
size_t Allowance(const Engine& engine) {
  return std::max(engine.limits.memory_bytes / 2, 96 * kMiB) +
         (engine.health.has_gpu() ? 512 * kMiB : 0);
}

}  // namespace

MemoryGuard::MemoryGuard(const Engine& engine, Streams& streams)
    : engine_(engine),
      streams_(streams),
      step_(std::max(engine.limits.memory_bytes / 16, 16 * kMiB)),
      ceiling_(BytesHeld() + engine.limits.memory_bytes + Allowance(engine)) {}

size_t MemoryGuard::BytesHeld() const {
  return HeapBytesInUse() + engine_.placement.queues().back()->backend().usage().pinned_bytes;
}

void MemoryGuard::Check() {
  const size_t held = BytesHeld();
  if (held > ceiling_) Shed(held - ceiling_);
  Trim(ceiling_ + step_ - std::min(held, ceiling_));
}

void MemoryGuard::Trim(size_t room) {
  const size_t free = HeapBytesFree();
  unused_ = std::min(unused_, free);
  if (free > room) {
    ReleaseHeap(free - room);
  } else if (absl::Now() - unused_since_ > kKeepUnused) {
    ReleaseHeap(std::exchange(unused_, SIZE_MAX));
    unused_since_ = absl::Now();
  }
}

void MemoryGuard::Shed(size_t excess) {
  ABSL_LOG_EVERY_N_SEC(WARNING, 10) << "Messages that are arriving take too much memory; "
                                       "refusing the latest";
  engine_.gate.ShedWaiting();
  if (excess >= step_) engine_.watchdog.CancelExpendable();
  const bool read = excess >= step_ && engine_.gate.ShedRead();
  const bool empty_stream = excess >= 2 * step_ && streams_.Shed(/*with_state=*/false);
  if (excess >= 4 * step_ && !read && !empty_stream) streams_.Shed(/*with_state=*/true);
}

}  // namespace lanewise::server
