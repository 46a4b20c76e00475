// Rounds the exact value of a float to decimal places, as Python's round does: 2.675 is a little
// below its decimal, and gives 2.67.
#pragma once

#include "kernels/math/double_word.h"
#include "kernels/math/fitted/decimals.h"
#include "kernels/math/moderate.h"
#include "kernels/math/scaled.h"

namespace lanewise::math {

template <FloatLanes V>
inline constexpr int kExactPlaces = static_cast<int>(fitted::kLargestExactPower<V>);

// 5^n for n >= 0.
template <FloatLanes V>
DoubleWord<V> PowerOfFive(int n) {
  DoubleWord<V> power = {fitted::ExactPowerOfFive<V>(n % kExactPlaces<V>), 0};
  for (int i = 0; i < n / kExactPlaces<V>; ++i) {
    power = power * fitted::ExactPowerOfFive<V>(kExactPlaces<V>);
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

// `rounded` with the sign of x; x itself where its spacing is wider than the decimal place.
template <FloatLanes V>
V UnlessCoarser(V x, V in_places, V rounded) {
  return Select(Magnitude(in_places) < 2 / LimitsOf<V>::kEpsilon, CopySign(rounded, x), x);
}

// A power of ten is applied as one of two and one of five, which both stay in range.
template <FloatLanes V>
V RoundToAnyPlaces(V x, int places) {
  const DoubleWord<V> fives = PowerOfFive<V>(places < 0 ? -places : places);
  const V shifted = x * PowerOfTwo(V(places));
  const DoubleWord<V> scaled = places < 0 ? QuotientAndError(shifted, fives) : fives * shifted;
  const V whole = Rint(scaled);
  const DoubleWord<V> back = places < 0 ? fives * whole : QuotientAndError(whole, fives);
  const V rounded = Uniform(fives.lo) == 0 ? back.hi : Rounded(back);
  return UnlessCoarser(x, scaled.hi, rounded * PowerOfTwo(V(-places)));
}

// Adding 1 / epsilon inside an fma rounds the exact product to a whole number.
template <FloatLanes V>
V RoundToDecimals(V x, V decimals) {
  constexpr ScalarOf<V> kShift = 1 / LimitsOf<V>::kEpsilon;
  // Beyond this, nothing changes or everything gives 0.
  const int places = static_cast<int>(Uniform(WithinMagnitude(decimals, ByPrecision<V>(46, 325))));
  const bool is_exact = places >= 0 && places <= kExactPlaces<V>;
  // Before the branch, so that a GPU thread reads it once for all its elements.
  const V scale = fitted::ExactPowerOfTen<V>(is_exact ? places : 0);
  if (!is_exact) return RoundToAnyPlaces(x, places);
  const V whole = Fma(Magnitude(x), scale, kShift) - kShift;
  if (!Any(!(whole < kShift))) [[likely]]
    return CopySign(QuotientOfModerate(whole, scale), x);
  // A larger product is rounded to a whole number anyway.
  const V product = Magnitude(x) * scale;
  const V nearest = Select(product < kShift, whole, product);
  return UnlessCoarser(x, product, QuotientOfModerate(nearest, scale));
}

}  // namespace lanewise::math
