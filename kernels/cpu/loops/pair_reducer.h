// Reduces rows without SIMD, by one level of the tree at a time.
#pragma once

#include <cstdint>
#include <utility>

#include "kernels/cpu/loops/portable_lanes.h"
#include "kernels/math/values.h"

namespace lanewise::cpu::portable {

// A value is kParts of T.
template <class Combine, class T, int kParts>
class Reducer {
 public:
  explicit Reducer(T identity) : identity_(identity) {}

  // Is a ReduceRows.
  void Reduce(const T* in, int64_t rows, int64_t columns, T* out) const {
    do {
      columns = Shorten(std::exchange(in, out), rows, columns, out);
    } while (columns > 1);
  }

 private:
  using V = math::OneLane<T, Hardware>;

  // Replaces subtrees of each row by their results, and gives the rows' new length.
  int64_t Shorten(const T* in, int64_t rows, int64_t columns, T* out) const {
    const int64_t length = columns * kParts;
    for (const T* row = in; row < in + rows * length; row += length) {
      for (int64_t pair = 0; pair < length; pair += 2 * kParts) {
        for (int64_t i = pair; i < pair + kParts; ++i) {
          const V partner = i + kParts < length ? row[i + kParts] : identity_;
          math::Canonical(Combine::Join(V(row[i]), partner)).Store(out++);
        }
      }
    }
    return (columns + 1) / 2;
  }

  T identity_;
};

}  // namespace lanewise::cpu::portable
