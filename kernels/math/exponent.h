// Takes floats apart into mantissa and exponent, and puts them together, over the whole range.
#pragma once

#include "kernels/math/scaled.h"

namespace lanewise::math {

// C's frexp: the mantissa's magnitude is in [1/2, 1). Zeros, infinities and NaN stay as they are,
// with the exponent 0.
template <FloatLanes V>
Scaled<V> Decompose(V x) {
  using L = LimitsOf<V>;
  const auto subnormal = Magnitude(x) < L::kMinNormal;
  const V lifted = Magnitude(Select(subnormal, x * (1 / L::kEpsilon), x));
  const auto [mantissa, exponent] = SplitNormal(lifted, 1);
  const auto ordinary = IsPositiveNormal(lifted);
  return {Select(ordinary, CopySign(0.5 * mantissa, x), x),
          Select(ordinary, exponent + Select(subnormal, V(1 - L::kFractionBits), 1), 0)};
}

// x times a factor that may be out of range, with a mantissa near 1.
template <FloatLanes V>
V Times(V x, Scaled<V> factor) {
  const V product = x * (factor.mantissa * PowerOfTwo(factor.exponent));
  const auto extreme = Magnitude(factor.exponent) > LimitsOf<V>::kBias - 2;
  if (!Any(extreme)) return product;
  const auto [mantissa, exponent] = Decompose(x);
  return Select(extreme, Rounded(Scaled<V>{mantissa * factor.mantissa, exponent + factor.exponent}),
                product);
}

// C's ldexp: x * 2^n for a whole n, rounded once.
template <FloatLanes V>
V Compose(V x, V n) {
  return Times(x, Scaled<V>{1, n});
}

// The largest power of two up to |x|; 0 for a subnormal x.
template <FloatLanes V>
V Binade(V x) {
  return FromBits(BitsOf(x) & LimitsOf<V>::kInfinityBits);
}

}  // namespace lanewise::math
