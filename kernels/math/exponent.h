// Takes floats apart into significand and exponent, and puts them together, over the whole range.
#pragma once

#include "kernels/math/float.h"

namespace lanewise::math {

// 2^n, for an n at which that is a normal number.
template <IntegerLanes N>
auto NormalPowerOfTwo(N n) {
  using V = decltype(FromBits(n));
  return FromBits((n + LimitsOf<V>::kBias) << LimitsOf<V>::kFractionBits);
}

// significand * 2^exponent.
template <class Value, class Exponent>
struct Decomposed {
  Value significand;
  Exponent exponent;
};

// C's frexp: the significand's magnitude is in [1/2, 1). Zeros, infinities and NaN stay as they
// are, with the exponent 0.
template <FloatLanes V>
Decomposed<V, SignedOf<V>> Decompose(V x) {
  using L = LimitsOf<V>;
  constexpr int kBiasOfHalf = L::kBias - 1;
  const auto subnormal = Magnitude(x) < L::kMinNormal;
  const auto bits = BitsOf(Select(subnormal, x * (1 / L::kEpsilon), x));
  const auto field = SignedBitsOf(FromBits((bits & L::kInfinityBits) >> L::kFractionBits));
  const auto bias = Select(subnormal, SignedOf<V>(kBiasOfHalf + L::kFractionBits), kBiasOfHalf);
  const auto ordinary = IsFinite(x) & (Magnitude(x) > 0);
  return {Select(ordinary, FromBits((bits & ~L::kInfinityBits) | BitsOf(V(0.5))), x),
          Select(ordinary, field - bias, 0)};
}

// C's ldexp: x * 2^n, rounded once, for |n| < 2^30.
template <FloatLanes V>
V Compose(V x, SignedOf<V> n) {
  // Beyond this every result is zero or infinite; within it the first product is exact.
  constexpr int kReach = 2 * (LimitsOf<V>::kBias - 2);
  const auto [significand, exponent] = Decompose(x);
  const auto total = Min(Max(exponent + n, -kReach), kReach);
  const auto half = total >> 1;
  return significand * NormalPowerOfTwo(half) * NormalPowerOfTwo(total - half);
}

// The largest power of two up to |x|; 0 for a subnormal x.
template <FloatLanes V>
V Binade(V x) {
  return FromBits(BitsOf(x) & LimitsOf<V>::kInfinityBits);
}

}  // namespace lanewise::math
