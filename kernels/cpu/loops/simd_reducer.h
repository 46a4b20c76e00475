// Reduces rows a register at a time.
#pragma once

#include <cstdint>

#include "kernels/cpu/loops/simd_lanes.h"
#include "kernels/cpu/loops/simd_transpose.h"
#include "kernels/math/values.h"

namespace lanewise::cpu::LANEWISE_TARGET {

// A value is kParts of T.
template <class Combine, class T, int kParts>
class Reducer {
 public:
  explicit Reducer(T identity) : identity_(identity) {}

  // Replaces subtrees of each row by their results, and gives the rows' new length.
  int64_t Shorten(const T* in, int64_t rows, int64_t columns, T* out) const {
    if constexpr (Combine::kRounds && math::FloatScalar<T>) {
      return ShortenInOrder(in, rows, columns, out);
    } else {
      // Rows share the work across lanes, unless there are few of them or the lanes are many.
      if constexpr (kValues <= 16) {
        if (rows > 2 && columns <= kValues) return ShortenInOrder(in, rows, columns, out);
        if (rows > 2) {
          for (int64_t i = 0; i < rows; ++i)
            Fold(in + i * columns, columns).Store(out + i * kValues);
          return kValues;
        }
      }
      for (int64_t i = 0; i < rows; ++i) {
        out[i] = math::Canonical(Across<kValues>(Fold(in + i * columns, columns), columns)).First();
      }
      return 1;
    }
  }

 private:
  static constexpr int kValueBytes = kParts * sizeof(T);
  static constexpr int kValues = HWY_MAX(kRegisterBytes / kValueBytes, 2);
  static constexpr int kLanes = kValues * kParts;
  using V = Simd<T, kLanes>;

  struct Cursor {
    const T* next;
    const T* row_end;
    const T* end;
    int64_t row_length;
  };

  // Replaces each register's worth of a row by its total.
  int64_t ShortenInOrder(const T* in, int64_t rows, int64_t columns, T* out) const {
    const int64_t shorter = (columns + kValues - 1) / kValues;
    Cursor cursor{in, in + columns * kParts, in + rows * columns * kParts, columns * kParts};
    for (int64_t i = 0; i < rows * shorter; i += kValues) {
      const bool inside = cursor.row_end - cursor.next > kValues * kLanes;
      const V totals = inside ? Totals<kValues, true>(cursor) : Totals<kValues, false>(cursor);
      math::Canonical(totals).Store(out + i * kParts);
    }
    return shorter;
  }

  template <class Part>
  static Part LoadFirst(const T* in, int64_t count, Part fill) {
    if constexpr (Part::kSplit) {
      constexpr int64_t kHalf = kLanes / 2;
      const int64_t first = HWY_MIN(count, kHalf);
      return Part::Join(LoadFirst(in, first, fill.raw.low),
                        LoadFirst(in + first, count - first, fill.raw.high));
    } else {
      return Part::Wrap(hn::LoadNOr(fill.raw, typename Part::Tag(), in, count));
    }
  }

  // Each row starts a register of its own. The identity fills that up, and follows the last row.
  // kInside promises that the row does not end here.
  template <bool kInside>
  V Read(Cursor& cursor) const {
    const T* from = cursor.next;
    if (kInside || cursor.row_end - from > kLanes) [[likely]] {
      cursor.next += kLanes;
      return V::Load(from);
    }
    cursor.next = cursor.row_end;
    cursor.row_end += cursor.row_end < cursor.end ? cursor.row_length : 0;
    return LoadFirst(from, cursor.next - from, identity_);
  }

  // Joins neighbouring runs of kRun values within `a`, and within `b`. The results take turns.
  template <int kRun>
  static V JoinRuns(V a, V b) {
    TransposeRuns<kRun * kValueBytes>(a, b);
    return Combine::Join(a, b);
  }

  // Reads kCount registers. The i-th run of kCount values of the result has the total of each
  // register's i-th run.
  template <int kCount, bool kInside>
  V Totals(Cursor& cursor) const {
    if constexpr (kCount == 1) {
      return Read<kInside>(cursor);
    } else {
      const V first = Totals<kCount / 2, kInside>(cursor);
      return JoinRuns<kCount / 2>(first, Totals<kCount / 2, kInside>(cursor));
    }
  }

  // Joins a row's registers lane by lane, which is not the tree's order.
  V Fold(const T* in, int64_t count) const {
    const auto pair = [&](int i) {
      return Combine::Join(V::Load(in + i * kLanes), V::Load(in + (i + 1) * kLanes));
    };
    V total = identity_;
    for (; count >= 4 * kLanes; count -= 4 * kLanes, in += 4 * kLanes) {
      total = Combine::Join(total, Combine::Join(pair(0), pair(2)));
    }
    for (; count >= kLanes; count -= kLanes, in += kLanes)
      total = Combine::Join(total, V::Load(in));
    return count > 0 ? Combine::Join(total, LoadFirst(in, count, identity_)) : total;
  }

  // Has the total of the first kCount lanes in the first. Those from `used` on are the identity.
  template <int kCount>
  static V Across(V x, int64_t used) {
    if constexpr (kCount > 1) {
      x = Across<kCount / 2>(x, used);
      if (used > kCount / 2) x = JoinRuns<kCount / 2>(x, x);
    }
    return x;
  }

  V identity_;
};

}  // namespace lanewise::cpu::LANEWISE_TARGET
