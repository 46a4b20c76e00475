// Bounds the memory that the budget cannot count: what gRPC holds of messages that are arriving.
// The gate limits that for unary calls, but an idle stream must be read with no slot. So this
// watches the heap, and ends calls while that is too large.
#pragma once

#include <cstddef>

#include "absl/time/clock.h"
#include "server/engine.h"
#include "server/stream/streams.h"

namespace lanewise::server {

// Not thread-safe.
class MemoryGuard {
 public:
  MemoryGuard(const Engine& engine, Streams& streams);

  // Also returns unused memory to the system. To be called every few milliseconds.
  void Check();

 private:
  size_t BytesHeld() const;
  void Shed(size_t excess);
  void Trim(size_t room);

  const Engine& engine_;
  Streams& streams_;
  // The further the heap is over the ceiling, in such steps, the more a victim may have to lose.
  const size_t step_;
  const size_t ceiling_;
  // The least that has been free since then.
  size_t unused_ = 0;
  absl::Time unused_since_ = absl::Now();
};

}  // namespace lanewise::server
