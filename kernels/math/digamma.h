// The first two derivatives of lgamma. Each is one formula from 0 to 1 / epsilon, so ordinary
// arguments never take different paths.
#pragma once

#include "kernels/math/log.h"
#include "kernels/math/reflection.h"

namespace lanewise::math {

// Beyond this, the first term of each asymptotic series is enough.
template <FloatLanes V>
inline constexpr ScalarOf<V> kDigammaHuge = 1 / LimitsOf<V>::kEpsilon;

// Whether x is huge, NaN or has its sign bit set, in one comparison.
template <FloatLanes V>
MaskOf<V> IsNegativeOrHuge(V x) {
  return BitsOf(x) > BitsOf(V(kDigammaHuge<V>));
}

// digamma(x) = log(1 + t / 2) + g(x) t / x, where t is x minus the positive zero. Both terms have
// the sign of t, so nothing cancels beside the zero. They also carry the pole and the growth, which
// leaves g between 0.67 and 0.70 on the whole half-line, where a rational function's rounding
// errors hardly count.
template <FloatLanes V>
V DigammaOfPositive(V x, V t) {
  const auto reduced = LogArgument<V>::OfOnePlus(0.5 * t);
  const V log = reduced.Log(Log1pMinusArgument(reduced.f) + fitted::kDigammaAtRoot<V>);
  const V q = fitted::DigammaRippleDenominator(x);
  const V g_times_q = Fma(fitted::kDigammaLevel<V>, q, fitted::DigammaRippleNumerator(x));
  return Fma(t, g_times_q / (x * q), log);
}

// For x < 0, digamma(x) = digamma(1 - x) - pi cot(pi x). The poles there are NaN.
template <FloatLanes V>
V Digamma(V x) {
  constexpr ScalarOf<V> kRoot = fitted::kDigammaRoot<V>;
  const auto negative = x < 0;
  const bool ordinary = !Any(IsNegativeOrHuge(x));
  V y = DigammaOfPositive(ordinary ? x : Select(negative, 1 - x, x),
                          ordinary ? x - kRoot : Select(negative, (1 - kRoot) - x, x - kRoot));
  if (ordinary) [[likely]]
    return y;
  if (Any(negative)) {
    const V r = OffsetFromInteger(x);
    const V cotangent = SinPiOverPi(0.5 - Magnitude(r)) / SinPiOverPi(r);
    y = Select(negative, Select(r == 0, Nan<V>(), Fma(-fitted::kPi<V>, cotangent, y)), y);
  }
  const auto huge = x > kDigammaHuge<V>;
  return Any(huge) ? Select(huge, Log(x), y) : y;
}

// trigamma(x) = (x + 1 - x d(x)) / x^2, where x d(x) rises from 0 to 1/2. Both sides of the
// fraction are taken four times, so that the square is normal wherever the result is finite.
template <FloatLanes V>
V TrigammaOfPositive(V x) {
  const V four_d = fitted::TrigammaDeficitNumerator(x) / fitted::TrigammaDeficitDenominator(x);
  const V four_x = 4 * x;
  return (four_x + Fma(-x, four_d, 4)) / (four_x * x);
}

// For x < 0, trigamma(x) = (pi / sin(pi x))^2 - trigamma(1 - x). The poles are infinity.
template <FloatLanes V>
V Trigamma(V x) {
  const auto negative = x < 0;
  V y = TrigammaOfPositive(Select(negative, 1 - x, x));
  if (!Any(IsNegativeOrHuge(x))) [[likely]]
    return y;
  // One division gives pi / sin(pi x), or the result for a huge x.
  const V r = OffsetFromInteger(x);
  const V inverse = 1 / Select(negative, SinPiOverPi(r), x);
  const V reflected = Select(Magnitude(r) > 0, Fma(inverse, inverse, -y), Infinity<V>());
  return Select(negative, reflected, Select(x > kDigammaHuge<V>, inverse, y));
}

}  // namespace lanewise::math
