// Reduces rows a register at a time.
#pragma once

#include <cstdint>
#include <utility>

#include "kernels/cpu/loops/simd_lanes.h"
#include "kernels/cpu/loops/simd_transpose.h"
#include "kernels/math/values.h"

namespace lanewise::cpu::LANEWISE_TARGET {

// A value is kParts of T.
template <class Combine, class T, int kParts>
class Reducer {
 public:
  explicit Reducer(T identity) : identity_(identity) {}

  // Is a ReduceRows.
  void Reduce(const T* in, int64_t rows, int64_t columns, T* out) const {
    const T* end = in + rows * columns * kParts;
    // Rows share the work across lanes, unless the lanes are many.
    if constexpr (kValues <= 16) {
      if (!kInOrder && rows >= kValues && columns > kValues) {
        for (int64_t i = 0; i < rows; ++i)
          Fold(in + i * columns, columns, end).Store(out + i * kValues);
        in = out;
        columns = kValues;
        end = in + rows * kLanes;
      }
      for (; rows >= kValues; rows -= kValues, in += kLanes * columns, out += kLanes) {
        math::Canonical(TotalsOfRows(in, columns * kParts, end)).Store(out);
      }
    }
    if constexpr (kInOrder) {
      do {
        columns = Shorten(std::exchange(in, out), rows, columns, out);
      } while (columns > 1);
    } else {
      for (int64_t i = 0; i < rows; ++i) {
        out[i] =
            math::Canonical(Across<kValues>(Fold(in + i * columns, columns, end), columns)).First();
      }
    }
  }

 private:
  static constexpr bool kInOrder = Combine::kRounds && math::FloatScalar<T>;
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

  // The totals of kValues rows of `length` scalars. Nothing is read from `end` on.
  V TotalsOfRows(const T* in, int64_t length, const T* end) const {
    // The subtrees that wait for their right halves.
    V waiting[64];
    int depth = 0;
    const int64_t whole = (length - 1) / kLanes;
    for (int64_t i = 0; i < whole; ++i, in += kLanes) {
      const T* next = in;
      V total = Totals<kValues>([&] { return V::Load(std::exchange(next, next + length)); });
      for (int64_t rest = i; rest % 2 == 1; rest /= 2)
        total = Combine::Join(waiting[--depth], total);
      waiting[depth++] = total;
    }
    const int64_t count = length - whole * kLanes;
    V total = Totals<kValues>([&] {
      const T* from = std::exchange(in, in + length);
      return LoadFirst(from, count, identity_, end - from >= kLanes);
    });
    while (depth > 0) total = Combine::Join(waiting[--depth], total);
    return total;
  }

  // Replaces each register's worth of a row by its total, and gives the rows' new length.
  int64_t Shorten(const T* in, int64_t rows, int64_t columns, T* out) const {
    const int64_t shorter = (columns + kValues - 1) / kValues;
    Cursor cursor{in, in + columns * kParts, in + rows * columns * kParts, columns * kParts};
    for (int64_t i = 0; i < rows * shorter; i += kValues) {
      const bool inside = cursor.row_end - cursor.next > kValues * kLanes;
      const V totals = inside ? Totals<kValues>([&] { return Read<true>(cursor); })
                              : Totals<kValues>([&] { return Read<false>(cursor); });
      math::Canonical(totals).Store(out + i * kParts);
    }
    return shorter;
  }

  // Without AVX-512's masks, it is quicker to read all lanes if they `are_there`.
  template <class Part>
  static Part LoadFirst(const T* in, int64_t count, Part fill, bool are_there) {
    if constexpr (Part::kSplit) {
      constexpr int64_t kHalf = kLanes / 2;
      const int64_t first = HWY_MIN(count, kHalf);
      return Part::Join(LoadFirst(in, first, fill.raw.low, are_there),
                        LoadFirst(in + first, count - first, fill.raw.high, are_there));
    } else {
      const typename Part::Tag d;
      if (!kIsAvx512 && are_there) [[likely]] {
        return Part::Wrap(hn::IfThenElse(hn::FirstN(d, count), hn::LoadU(d, in), fill.raw));
      }
      return Part::Wrap(hn::LoadNOr(fill.raw, d, in, count));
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
    return LoadFirst(from, cursor.next - from, identity_, cursor.end - from >= kLanes);
  }

  // Joins neighbouring runs of kRun values within `a`, and within `b`. The results take turns. Runs
  // of four bytes are quicker left in pairs, which the next step puts in order.
  template <int kRun>
  static V JoinRuns(V a, V b) {
    if constexpr (kValueBytes <= 4 && (kRun * kValueBytes == 4 || kRun * kValueBytes == 8)) {
      const hn::ScalableTag<float> runs;
      const auto x = hn::BitCast(runs, a.raw);
      const auto y = hn::BitCast(runs, b.raw);
      a.raw = hn::BitCast(typename V::Tag(), AlternateLanes<0>(x, y));
      b.raw = hn::BitCast(typename V::Tag(), AlternateLanes<1>(x, y));
    } else {
      TransposeRuns<kRun * kValueBytes>(a, b);
    }
    return Combine::Join(a, b);
  }

  // Takes kCount registers from `read`. With kValues of them, the result has the total of each.
  template <int kCount>
  static V Totals(auto read) {
    if constexpr (kCount == 1) {
      return read();
    } else {
      const V first = Totals<kCount / 2>(read);
      return JoinRuns<kCount / 2>(first, Totals<kCount / 2>(read));
    }
  }

  // Joins a row's registers lane by lane, which is not the tree's order.
  V Fold(const T* in, int64_t count, const T* end) const {
    const auto pair = [&](int i) {
      return Combine::Join(V::Load(in + i * kLanes), V::Load(in + (i + 1) * kLanes));
    };
    V total = identity_;
    for (; count >= 4 * kLanes; count -= 4 * kLanes, in += 4 * kLanes) {
      total = Combine::Join(total, Combine::Join(pair(0), pair(2)));
    }
    for (; count >= kLanes; count -= kLanes, in += kLanes)
      total = Combine::Join(total, V::Load(in));
    if (count == 0) return total;
    return Combine::Join(total, LoadFirst(in, count, identity_, end - in >= kLanes));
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
