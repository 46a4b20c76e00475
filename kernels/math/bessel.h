// The modified Bessel function of the first kind and order 0.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/fitted/bessel.h"

namespace lanewise::math {

// 1 / (4 i0e(x)) for x >= 0. Its square is the asymptote pi x / 8 plus a bounded rational function,
// so one form serves everywhere, and the root halves its error. The 4 keeps the square finite.
template <FloatLanes V>
V QuarterOverI0e(V x) {
  // From here the bounded part no longer changes the sum.
  const V t = Min(x, ByPrecision<V>(0x1p14, 0x1p30));
  const V deficit = fitted::I0eDeficitNumerator(t) / fitted::I0eDeficitDenominator(t);
  return Sqrt(Fma(x, fitted::kPi<V> / 8, Fma(-t, deficit, 1.0 / 16)));
}

template <FloatLanes V>
V I0e(V x) {
  return 0.25 / QuarterOverI0e(Magnitude(x));
}

// An even polynomial near 0. Beyond, exp(|x|) i0e(x), which may overflow only in the last step.
template <FloatLanes V>
V I0(V x) {
  const V t = Min(kExpLimit<V>, Magnitude(x));
  const V small = Fma(t * t, fitted::I0Series(t * t), 1);
  const auto [mantissa, exponent] = ExpScaled(t);
  const V large = Rounded(Scaled<V>{mantissa / QuarterOverI0e(t), exponent - 2});
  return Select(t < fitted::kI0SeriesBelow<V>, small, large);
}

}  // namespace lanewise::math
