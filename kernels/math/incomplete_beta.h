// The regularised incomplete beta function I(a, b, x), and 1 - I(a, b, x) = I(b, a, 1 - x).
//
// The tail on x's side of the middle is computed, and the other is 1 minus it:
//   a, b >= 100, within 4 deviations of the mean   A uniform asymptotic expansion.
//   else                                           A continued fraction.
//   where that tail is above 7/8                   A power series for the other.
// So the steps are bounded, however large the shapes. float32 is computed in float64, with fewer.
#pragma once

#include "kernels/math/beta_expansions.h"
#include "kernels/math/beta_term.h"
#include "kernels/math/outlined.h"

namespace lanewise::math {

// lambda = a - (a + b) x. Near the mean of huge shapes nearly all of it cancels, so every product
// is exact.
template <FloatLanes V>
DoubleWord<V> ShortfallFromMean(V a, DoubleWord<V> total, V x) {
  const DoubleWord<V> high = TwoProduct(total.hi, x);
  const DoubleWord<V> low = TwoProduct(total.lo, x);
  return TwoSum(a, -high.hi) - TwoSum(high.lo, low.hi) - low.lo;
}

// log(x) for a positive x.
template <FloatLanes V>
DoubleWord<V> LogOfWords(DoubleWord<V> x) {
  return LogDoubleWord(x.hi) + x.lo / x.hi;
}

// m - a - a log(m / max(a, 1)), given m - a and log(m). Where that is infinite, it may be NaN.
template <FloatLanes V>
DoubleWord<V> Deviance(V a, DoubleWord<V> difference, DoubleWord<V> log_m) {
  const DoubleWord<V> direct = difference - (log_m - LogDoubleWord(Max(a, 1))) * a;
  const DoubleWord<V> half = {0.5 * difference.hi, 0.5 * difference.lo};
  const auto near = (Magnitude(half.hi) <= fitted::kDevianceNear<V> * (a + half.hi)) &
                    (a >= fitted::kUniformFrom<V>);
  return Any(near) ? Select(near, DevianceOfRatio(half / (half + a), difference), direct) : direct;
}

// x^a (1 - x)^b / B(a, b) = exp(-BetaExponent) BetaScale a b / (a + b). The exponent is the
// deviance of a and b from their shares of a + b (Loader, 2000).
template <FloatLanes V>
DoubleWord<V> BetaExponent(V a, V b, V x, DoubleWord<V> total, DoubleWord<V> lambda) {
  const DoubleWord<V> log_total = LogOfWords(Select(total.hi < 1, DoubleWord<V>{1, 0}, total));
  return Deviance(a, -lambda, log_total + LogDoubleWord(x)) +
         Deviance(b, lambda, log_total + LogOfWords(FastTwoSum(V(1), -x))) + BetaLeftover(a, b);
}

// I(a, b, x) for an x below the middle, in the lanes that are `inside` the domain.
template <int kBits, FloatLanes V>
V LowerBetaTail(V a, V b, V x, V lambda, DoubleWord<V> exponent, MaskOf<V> large,
                MaskOf<V> inside) {
  constexpr int kUnderflowsFrom = 750;
  constexpr int kUniformWithin = 4;
  const auto nonzero = inside & (exponent.hi < kUnderflowsFrom);
  const auto uniform = nonzero & large & (2 * exponent.hi < kUniformWithin * kUniformWithin);
  const auto summed = nonzero & !uniform;
  const V total = a + b;
  const V weight = Fma(Min(a, b), Max(a, b) / total, b / total);  // (a + 1) b / (a + b)
  V factor = BetaScale(a, b) / BetaFraction<kBits>(a, b, x, lambda, summed) * weight;
  if (Any(uniform)) {
    factor = Select(uniform, UniformBetaTail<kBits>(a, b, Sqrt(2 * exponent.hi)), factor);
  }
  const auto [mantissa, n] = ExpScaled(-exponent);
  return Select(nonzero, Min(Rounded(Scaled<V>{mantissa * factor, n}), 1), 0);
}

// I(a, b, x), or with `upper` 1 - I, for positive finite shapes and 0 < x < 1.
template <int kBits, FloatLanes V>
V BetaTailInside(V a, V b, V x, bool upper, MaskOf<V> inside) {
  constexpr int kUniformFrom = 100;
  // Shapes whose sum may overflow are so large that only their ratio counts.
  const V unit = Select(Min(a, b) > 0x1p900, V(0.25), 1);
  a = a * unit;
  b = b * unit;
  const DoubleWord<V> total = TwoSum(a, b);
  const DoubleWord<V> lambda = ShortfallFromMean(a, total, x);
  const DoubleWord<V> exponent = BetaExponent(a, b, x, total, lambda);

  const auto large = Min(a, b) >= kUniformFrom;
  const auto below = lambda.hi > Select(large, 0, (a - b) / (total.hi + 2));
  const V p = Select(below, a, b);
  const V q = Select(below, b, a);
  const V t = Select(below, x, 1 - x);
  const V tail =
      LowerBetaTail<kBits>(p, q, t, Select(below, lambda.hi, -lambda.hi), exponent, large, inside);

  const auto other = upper ? below : !below;
  const auto cancels = other & (tail > 0.875);
  const V y = Select(other, 1 - tail, tail);
  return Any(cancels) ? Select(cancels, UpperBetaNearZero<kBits>(p, q, t, cancels), y) : y;
}

// As in SciPy, a shape of 0 or infinity puts all the mass at one end, and two that disagree give
// NaN.
template <FloatLanes V>
LANEWISE_OUTLINED V BetaTail(V a, V b, V x, bool upper) {
  constexpr int kBits = ByPrecision<V>(28, 53);
  const auto at_zero = (a == 0) | IsInf(b);
  const auto at_one = (b == 0) | IsInf(a);
  const auto defined = (a >= 0) & (b >= 0) & (x >= 0) & (x <= 1) & !(at_zero & at_one);
  const auto inside = defined & !(at_zero | at_one) & (x > 0) & (x < 1);
  const V edge = Select((x == 1) | (at_zero & (x > 0)), V(1), 0);
  const V outside = Select(defined, upper ? 1 - edge : edge, Nan<V>());
  if (!Any(inside)) return outside;
  const auto wide_inside = MaskOf<Rebind<double, V>>(inside);
  const V y = Cast<ScalarOf<V>>(
      BetaTailInside<kBits>(Cast<double>(a), Cast<double>(b), Cast<double>(x), upper, wide_inside));
  return Select(inside, y, outside);
}

template <FloatLanes V>
V Betainc(V a, V b, V x) {
  return BetaTail(a, b, x, false);
}

template <FloatLanes V>
V Betaincc(V a, V b, V x) {
  return BetaTail(a, b, x, true);
}

}  // namespace lanewise::math
