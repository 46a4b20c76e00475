// The limits that follow from the server's options. Those on expressions are in kernels/expr.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/time/time.h"

namespace lanewise::server {

// A typed value may take one byte on the wire and eight once parsed.
inline constexpr int64_t kMaxTypedValues = int64_t{1} << 22;

// The most that one takes in a reply.
inline constexpr size_t kTypedValueBytes = 10;
inline constexpr int kMaxBatchRequests = 4096;
inline constexpr size_t kMaxKeptTensors = 4096;  // On one stream.
inline constexpr size_t kMaxStreams = 1024;

// How long a client should wait after UNAVAILABLE.
inline constexpr int kPushbackMillis = 50;

struct Limits {
  Limits(size_t memory, absl::Duration queue_time)
      : memory_bytes(memory),
        message_bytes(std::min<size_t>(256 << 20, memory / 4)),
        calls(std::clamp<int64_t>(static_cast<int64_t>(memory >> 16), 4096, 32'768)),
        queue_time(queue_time) {}

  size_t memory_bytes;
  size_t message_bytes;
  // Open at once.
  int64_t calls;
  // The longest wait for a read slot, and the longest foreseen wait for a launch.
  absl::Duration queue_time;
};

}  // namespace lanewise::server
