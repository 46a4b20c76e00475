// The modified Bessel functions of the first kind and orders 0 and 1.
#pragma once

#include "kernels/math/bessel_forms.h"
#include "kernels/math/exp.h"
#include "kernels/math/fitted/bessel.h"

namespace lanewise::math {

// 1 / (4 i0e(x)) for x >= 0. Its square is the asymptote pi x / 8 plus a bounded rational function,
// so one form serves everywhere. The 4 keeps the square finite.
template <FloatLanes V>
V QuarterOverI0e(V x) {
  return RootOfNearLine(x, 1.0 / 16, fitted::kPi<V> / 8, [](V t) {
    return -(fitted::I0eDeficitNumerator(t) / fitted::I0eDeficitDenominator(t));
  });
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
  return Select(t < fitted::kISeriesBelow<V>, small, large);
}

// 1 / (4 i1e(x)) for x >= kISeriesBelow.
template <FloatLanes V>
V QuarterOverI1e(V x) {
  const V distance = x - fitted::kISeriesBelow<V>;
  return RootOfNearLine(distance, fitted::kI1RootStart<V>, fitted::kPi<V> / 8, [](V d) {
    return RoughQuotient(fitted::I1RootBendNumerator(d), fitted::I1RootBendDenominator(d));
  });
}

// Near 0, x over a polynomial.
template <FloatLanes V>
V I1e(V x) {
  const V a = Magnitude(x);
  const auto small = a < fitted::kISeriesBelow<V>;
  const V divisor = Piecewise(
      small, [&] { return Fma(a, fitted::I1eDivisor(a), 2); }, [&] { return QuarterOverI1e(a); });
  return XorSign(Select(small, a, 0.25) / divisor, x);
}

template <FloatLanes V>
V I1(V x) {
  const V t = Min(kExpLimit<V>, Magnitude(x));
  const auto near = [&] { return Fma(t * t * t, fitted::I1Series(t * t), 0.5 * t); };
  const auto far = [&] {
    const auto [mantissa, exponent] = ExpScaled(t);
    return Rounded(Scaled<V>{mantissa / QuarterOverI1e(t), exponent - 2});
  };
  return XorSign(Piecewise(t < fitted::kISeriesBelow<V>, near, far), x);
}

}  // namespace lanewise::math
