// The step from which registers are transposed.
#pragma once

#include "kernels/cpu/loops/simd_lanes.h"

namespace lanewise::cpu::LANEWISE_TARGET {

// (a0 b0 a2 b2 ...). For four bytes, AVX2 has more ports for a copy and a blend than for Highway's
// two shuffles.
template <class D, class V>
HWY_INLINE V EvenLanes(D d, V a, V b) {
  if constexpr (sizeof(hn::TFromD<D>) == 4 && HWY_TARGET == HWY_AVX2)
    return hn::OddEven(hn::DupEven(b), a);
  return hn::InterleaveEven(d, a, b);
}

// (a1 b1 a3 b3 ...).
template <class D, class V>
HWY_INLINE V OddLanes(D d, V a, V b) {
  if constexpr (sizeof(hn::TFromD<D>) == 4 && HWY_TARGET == HWY_AVX2)
    return hn::OddEven(b, hn::DupOdd(a));
  return hn::InterleaveOdd(d, a, b);
}

// In runs of kBytes, turns (a0 a1 a2 a3 ...) and (b0 b1 b2 b3 ...) into (a0 b0 a2 b2 ...) and
// (a1 b1 a3 b3 ...).
template <int kBytes, class T, int N>
HWY_INLINE void TransposeRuns(Simd<T, N>& a, Simd<T, N>& b) {
  const typename Simd<T, N>::Tag d;
  const auto x = a.raw;
  const auto y = b.raw;
  if constexpr (Simd<T, N>::kSplit && kBytes == kRegisterBytes) {
    a.raw.high = y.low;
    b.raw.low = x.high;
  } else if constexpr (2 * kBytes == N * sizeof(T)) {
    a.raw = hn::ConcatLowerLower(d, y, x);
    b.raw = hn::ConcatUpperUpper(d, y, x);
  } else if constexpr (kBytes == 16) {
    a.raw = hn::InterleaveEvenBlocks(d, x, y);
    b.raw = hn::InterleaveOddBlocks(d, x, y);
  } else {
    const hn::Repartition<hwy::UnsignedFromSize<kBytes>, decltype(d)> runs;
    a.raw = hn::BitCast(d, EvenLanes(runs, hn::BitCast(runs, x), hn::BitCast(runs, y)));
    b.raw = hn::BitCast(d, OddLanes(runs, hn::BitCast(runs, x), hn::BitCast(runs, y)));
  }
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
