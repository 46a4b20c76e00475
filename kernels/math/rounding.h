// Rounding to integers and to decimal places, and the parts of a float.
#pragma once

#include "kernels/math/decimals.h"
#include "kernels/math/values.h"
#include "kernels/math/wide_exp.h"

namespace lanewise::math {

template <Lanes V>
V RoundUp(V x) {
  if constexpr (FloatLanes<V>) x = Ceil(x);
  return x;
}

template <Lanes V>
V RoundDown(V x) {
  if constexpr (FloatLanes<V>) x = Floor(x);
  return x;
}

template <Lanes V>
V RoundTowardsZero(V x) {
  if constexpr (FloatLanes<V>) x = Trunc(x);
  return x;
}

template <Lanes V>
V RoundToEven(V x) {
  if constexpr (FloatLanes<V>) x = Rint(x);
  return x;
}
template <class V>
Complex<V> RoundToEven(Complex<V> z) {
  return {Rint(z.re), Rint(z.im)};
}

// Adding 1/2 itself would carry the number just below 1/2 up to 1.
template <Lanes V>
V RoundAway(V x) {
  if constexpr (FloatLanes<V>) x = Trunc(x + CopySign(V(0.5 - LimitsOf<V>::kEpsilon / 4), x));
  return x;
}

template <FloatLanes V>
V Fraction(V x) {
  return x - Trunc(x);
}

template <FloatLanes V>
V ModfFraction(V x) {
  return CopySign(Select(IsInf(x), 0, Fraction(x)), x);
}

template <FloatLanes V>
V ModfInteger(V x) {
  return Trunc(x);
}

// The parts of a normal number are fields of its bits.
template <FloatLanes V>
V FrexpMantissa(V x) {
  if (Any(!IsPositiveNormal(Magnitude(x)))) [[unlikely]] {
    return Decompose(x).mantissa;
  }
  return FromBits((BitsOf(x) & ~LimitsOf<V>::kInfinityBits) | BitsOf(V(0.5)));
}

template <FloatLanes V>
Rebind<int32, V> FrexpExponent(V x) {
  using L = LimitsOf<V>;
  constexpr int kAllSet = 2 * L::kBias + 1;
  const auto field = Cast<int32>(BitsOf(x) >> L::kFractionBits) & kAllSet;
  if (Any(Cast<uint32>(field - 1) >= kAllSet - 1)) [[unlikely]] {
    return Cast<int32>(Decompose(x).exponent);
  }
  return field - (L::kBias - 1);
}

template <FloatLanes V>
auto TimesExp2(V y) {
  return [factor = WideExp2(y)](V x) { return Times(x, factor); };
}
template <FloatLanes V>
V TimesExp2(V x, V y) {
  return TimesExp2(y)(x);
}

// The same bits, given power = Exp2(y).
template <FloatLanes V>
V TimesGivenExp2(V x, V y, V power) {
  const auto in_range = Magnitude(y) <= kPlainPower;
  if (!Any(!in_range)) [[likely]]
    return x * power;
  return Select(in_range, x * power, TimesExp2(x, y));
}

}  // namespace lanewise::math
