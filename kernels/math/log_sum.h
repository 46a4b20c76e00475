// The logarithm of a sum of two powers: the larger exponent, plus log(1 + the powers' ratio).
//
// The ratio would magnify a rounding of the exponents' difference. So that only chooses the ratio's
// power of two, which is taken off the smaller exponent before the larger one is. If that step
// rounds, the larger exponent is so large as to hide it. The logarithm may cancel against that
// exponent, so most of it is added unrounded, and a polynomial gives only a small rest.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/fitted/log_sum.h"

namespace lanewise::math {

// 2^n, for the whole n nearest to gap * scale <= 0, as far down as makes a difference.
template <FloatLanes V>
struct Halvings {
  static constexpr int kVanishing = LimitsOf<V>::kBias + LimitsOf<V>::kFractionBits + 4;
  // Rounds to a whole number, and leaves the exponent of the lifted power in the low bits.
  static constexpr ScalarOf<V> kShift = kRoundingShift<V> + LimitsOf<V>::kBias + kLiftBits;

  Halvings(V gap, ScalarOf<V> scale) : shifted(Fma(Max(-kVanishing / scale, gap), scale, kShift)) {}

  V Exponent() const { return shifted - kShift; }
  V Times(V mantissa) const {
    return mantissa * FromBits(BitsOf(shifted) << LimitsOf<V>::kFractionBits) * kUnlift;
  }

  V shifted;
};

template <FloatLanes V>
V LogAddExp(V a, V b) {
  const auto ascending = a < b;
  const V larger = Select(ascending, b, a);
  const V smaller = Select(ascending, a, b);
  const Halvings<V> power(smaller - larger, fitted::kLog2E<V>);
  const V n = power.Exponent();
  const V head = Max(-1, Fma(n, -fitted::kShortLn2<V>, smaller) - larger);
  const V mantissa = ExpNearZero(Fma(n, -fitted::kShortLn2Lo<V>, head));
  // The difference of equal infinities is NaN.
  const V ratio = Select(a == b, 1, power.Times(mantissa));
  const V rough = Fma(ratio, fitted::kLogSumSlope<V>, larger);
  return Fma(ratio, fitted::LogSumSlopeRest(ratio - 0.5), rough);
}

template <FloatLanes V>
V LogAddExp2(V a, V b) {
  const auto ascending = a < b;
  const V larger = Select(ascending, b, a);
  const V smaller = Select(ascending, a, b);
  const Halvings<V> power(smaller - larger, 1);
  const V r = Max(-1, (smaller - power.Exponent()) - larger);
  const V ratio = power.Times(Fma(r, fitted::Exp2Slope(r), 1));
  const V rough = Fma(ratio, fitted::kLog2SumSlope<V>, larger);
  return Select(a == b, larger + 1, Fma(ratio, fitted::Log2SumSlopeRest(ratio - 0.5), rough));
}

}  // namespace lanewise::math
