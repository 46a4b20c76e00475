// x^a exp(-x) / gamma(1 + a), the factor that both tails of the gamma distribution share, as
// exp(-PoissonExponent(a, x)) PoissonScale(a). An error in the exponent is a relative one in the
// result, so the exponent is a double word.
#pragma once

#include "kernels/math/fitted/incomplete_gamma.h"
#include "kernels/math/log.h"

namespace lanewise::math {

// x - a - a log(x / a) without cancellation, for a small s = (x - a) / (x + a). Since
// log(x / a) = 2 atanh(s), it is (x - a) s (1 - s (1/3 + s P(s))). `difference` is x - a, as lanes
// or a double word.
template <FloatLanes V, class Difference>
DoubleWord<V> DevianceOfRatio(DoubleWord<V> s, Difference difference) {
  DoubleWord<V> slope = FastTwoFma(s.hi, fitted::DevianceTail(s.hi), V(fitted::kThird<V>));
  slope.lo = slope.lo + fitted::kThirdLo<V>;
  return s * difference * (-(s * slope) + V(1));
}

template <FloatLanes V>
DoubleWord<V> DevianceNearMean(V a, V x) {
  const V difference = x - a;  // Exact.
  return DevianceOfRatio(DoubleWord<V>{0.5 * difference, 0} / TwoSum(0.5 * x, 0.5 * a), difference);
}

// x - a - a log(x / a) from a = 1, and x - a log(x) below. Where that or a part of it is infinite,
// `hi` may be NaN.
template <FloatLanes V>
DoubleWord<V> PoissonExponent(V a, V x) {
  const V ratio = x / Max(a, 1);
  DoubleWord<V> log_ratio = LogDoubleWord(ratio);
  log_ratio.lo = log_ratio.lo + Fma(-ratio, Max(a, 1), x) / x;
  const DoubleWord<V> direct = TwoSum(x, Select(a < 1, 0, -a)) - log_ratio * a;
  const V reach = Fma(x, fitted::kDevianceNear<V>, a * fitted::kDevianceNear<V>);
  const auto near = (Magnitude(x - a) <= reach) & (a >= fitted::kUniformFrom<V>);
  return Any(near) ? Select(near, DevianceNearMean(a, x), direct) : direct;
}

// (a / e)^a / gamma(1 + a) from a = 1, by a correction to Stirling's formula under its root, and
// 1 / gamma(1 + a) below.
template <FloatLanes V>
V PoissonScale(V a) {
  const V square = Fma(a, 2 * fitted::kPi<V>, fitted::StirlingExcess(1 / a));
  return Select(a < 1, Fma(a, fitted::ReciprocalGammaSlope(a), 1), Sqrt(1 / square));
}

}  // namespace lanewise::math
