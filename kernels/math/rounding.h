// Rounding to integers and to decimal places, and the parts of a float.
#pragma once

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

// 5^n for n >= 0. It is exact as far as two words hold it.
template <FloatLanes V>
DoubleWord<V> PowerOfFive(int n) {
  // The largest power that one word holds.
  constexpr int kStride = ByPrecision<V>(10, 22);
  constexpr double kStrideFactor = ByPrecision<V>(9765625.0, 2384185791015625.0);
  ScalarOf<V> rest = 1;
  for (int i = 0; i < n % kStride; ++i) rest *= 5;
  DoubleWord<V> power = {rest, 0};
  for (int i = 0; i < n / kStride; ++i) {
    power = power * V(kStrideFactor);
    power = FastTwoSum(power.hi, power.lo);
  }
  return power;
}

// x / divisor. The high word is correctly rounded if the divisor has one word.
template <FloatLanes V>
DoubleWord<V> QuotientAndError(V x, DoubleWord<V> divisor) {
  const V quotient = x / divisor.hi;
  const V residual = Fma(-quotient, divisor.lo, Fma(-quotient, divisor.hi, x));
  return {quotient, residual * (1 / Uniform(divisor.hi))};
}

// The low word decides what looks like a tie in the high word.
template <FloatLanes V>
V Rint(DoubleWord<V> x) {
  const V nearest = Rint(x.hi);
  const V gap = x.hi - nearest;
  return Select(x.lo > 0.5 - gap, nearest + 1, Select(x.lo < -0.5 - gap, nearest - 1, nearest));
}

// Rounds the exact value of x, as Python's round does: 2.675 is a little below its decimal, and
// gives 2.67. A power of ten is applied as one of two and one of five, which both stay in range.
template <FloatLanes V>
V RoundToDecimals(V x, V decimals) {
  // Beyond this, nothing changes or everything gives 0.
  decimals = WithinMagnitude(decimals, ByPrecision<V>(46, 325));
  const int places = static_cast<int>(Uniform(decimals));
  const DoubleWord<V> fives = PowerOfFive<V>(places < 0 ? -places : places);
  const V shifted = x * PowerOfTwo(decimals);
  const DoubleWord<V> scaled = places < 0 ? QuotientAndError(shifted, fives) : fives * shifted;
  const V whole = Rint(scaled);
  const DoubleWord<V> back = places < 0 ? fives * whole : QuotientAndError(whole, fives);
  const V rounded = (Uniform(fives.lo) == 0 ? back.hi : Rounded(back)) * PowerOfTwo(-decimals);
  return Select(Magnitude(scaled.hi) < 2 / LimitsOf<V>::kEpsilon, CopySign(rounded, x), x);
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

template <FloatLanes V>
V FrexpMantissa(V x) {
  return Decompose(x).mantissa;
}

template <FloatLanes V>
Rebind<int32, V> FrexpExponent(V x) {
  return Cast<int32>(Decompose(x).exponent);
}

template <FloatLanes V>
V TimesExp2(V x, V y) {
  return Times(x, WideExp2(y));
}

}  // namespace lanewise::math
