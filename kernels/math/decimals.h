// Rounds the exact value of a float to decimal places, as Python's round does: 2.675 is a little
// below its decimal, and gives 2.67.
#pragma once

#include "kernels/math/double_word.h"
#include "kernels/math/scaled.h"

namespace lanewise::math {

// The largest n for which a float holds 5^n, and so 10^n.
template <FloatLanes V>
inline constexpr int kExactPlaces = ByPrecision<V>(10, 22);

// base^n for 0 <= n <= kExactPlaces.
template <FloatLanes V>
constexpr ScalarOf<V> ExactPower(int base, int n) {
  ScalarOf<V> power = 1;
  for (int i = 0; i < n; ++i) power *= base;
  return power;
}

// 5^n for n >= 0.
template <FloatLanes V>
DoubleWord<V> PowerOfFive(int n) {
  constexpr ScalarOf<V> kStride = ExactPower<V>(5, kExactPlaces<V>);
  DoubleWord<V> power = {ExactPower<V>(5, n % kExactPlaces<V>), 0};
  for (int i = 0; i < n / kExactPlaces<V>; ++i) {
    power = power * V(kStride);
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

template <FloatLanes V>
V RoundToDecimals(V x, V decimals) {
  // Beyond this, nothing changes or everything gives 0.
  const int places = static_cast<int>(Uniform(WithinMagnitude(decimals, ByPrecision<V>(46, 325))));
  if (places < 0 || places > kExactPlaces<V>) return RoundToAnyPlaces(x, places);
  const V scale = ExactPower<V>(10, places);
  const V nearest = Rint(x * scale);
  // The residual shows whether that is also the one nearest to the exact product.
  if (!Any(!(Magnitude(Fma(x, scale, -nearest)) < 0.5))) [[likely]]
    return nearest / scale;
  const DoubleWord<V> scaled = TwoProduct(x, scale);
  return UnlessCoarser(x, scaled.hi, Rint(scaled) / scale);
}

}  // namespace lanewise::math
