#include "server/memory_guard.h"

#include <algorithm>

#include "absl/log/absl_log.h"
#include "server/heap.h"

namespace lanewise::server {
namespace {

constexpr size_t kMiB = 1 << 20;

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
  if (engine_.memory.used() > 0 || engine_.gate.counts().taken > 0) idle_since_ = absl::Now();
  const bool idle = absl::Now() - idle_since_ > absl::Seconds(5);
  if (idle) idle_since_ = absl::Now();
  TrimHeapTo(idle ? 0 : ceiling_ + step_ - std::min(held, ceiling_));
}

void MemoryGuard::Shed(size_t excess) {
  ABSL_LOG_EVERY_N_SEC(WARNING, 10) << "Messages that are arriving take too much memory; "
                                       "refusing the latest";
  engine_.gate.ShedWaiting();
  if (excess < step_ || streams_.Shed(/*with_state=*/false) || engine_.gate.ShedRead()) return;
  if (excess >= 3 * step_) streams_.Shed(/*with_state=*/true);
}

}  // namespace lanewise::server
