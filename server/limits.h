// The limits that follow from the server's memory. Those on expressions are in kernels/expr.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lanewise::server {

// A typed value may take one byte on the wire and eight once parsed.
inline constexpr int64_t kMaxTypedValues = int64_t{1} << 22;

struct Limits {
  explicit Limits(size_t memory)
      : memory_bytes(memory), message_bytes(std::min<size_t>(256 << 20, memory / 4)) {}

  size_t memory_bytes;
  size_t message_bytes;
};

}  // namespace lanewise::server
