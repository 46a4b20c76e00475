// Has memory fetch the next tile while the steps of a pass compute this one. The hardware alone
// does not: it sees each tensor only in the short bursts of the one step that touches it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"

namespace lanewise::cpu {

class Prefetcher {
 public:
  // A tensor of elements of `size` bytes, which the pass goes through in order.
  void Add(const std::byte* elements, size_t size) { streams_.push_back({elements, size}); }

  // Says that each tile has one more call of Advance.
  void ExpectAdvance() { ++advances_; }

  // Spreads the elements from index `first` to before `end` over those calls.
  void Aim(int64_t first, int64_t end) {
    if (advances_ == 0) return;
    next_ = first;
    end_ = end;
    portion_ = (end - first) / advances_ + 1;
  }

  void Advance() {
    const int64_t stop = std::min(next_ + portion_, end_);
    for (const auto& [elements, size] : streams_) {
      for (size_t at = next_ * size; at < stop * size; at += kLineBytes) {
        __builtin_prefetch(elements + at, 0, 2);
      }
    }
    next_ = stop;
  }

 private:
  static constexpr size_t kLineBytes = 64;

  struct Stream {
    const std::byte* elements;
    size_t size;
  };

  absl::InlinedVector<Stream, 8> streams_;
  int advances_ = 0;
  int64_t next_ = 0;
  int64_t end_ = 0;
  int64_t portion_ = 0;
};

}  // namespace lanewise::cpu
