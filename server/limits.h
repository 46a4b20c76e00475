// The limits that follow from the server's memory. Those on expressions are in kernels/expr.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lanewise::server {

// A typed value may take one byte on the wire and eight once parsed.
inline constexpr int64_t kMaxTypedValues = int64_t{1} << 22;

// The most that one takes in a reply.
inline constexpr size_t kTypedValueBytes = 10;
inline constexpr int kMaxBatchRequests = 4096;
inline constexpr size_t kMaxKeptTensors = 4096;  // On one stream.
inline constexpr size_t kMaxStreams = 1024;

struct Limits {
  explicit Limits(size_t memory)
      : memory_bytes(memory), message_bytes(std::min<size_t>(256 << 20, memory / 4)) {}

  size_t memory_bytes;
  size_t message_bytes;
};

}  // namespace lanewise::server
