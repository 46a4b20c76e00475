// The regularised incomplete gamma functions P(a, x) and Q(a, x) = 1 - P(a, x).
//
// The tail on x's side of the median is computed, and the other is 1 minus it:
//   a >= 20, x within a factor of 2 of a   Temme's uniform expansion.
//   else, x below the median or small      A continued fraction for P; for a < 1, a series for Q.
//   else                                   Legendre's continued fraction for Q.
// The number of steps is fixed beforehand. That lets the sums run from their small end, as a
// numerator and a denominator, with neither a test nor a division in a step.
#pragma once

#include "kernels/math/error_function.h"
#include "kernels/math/poisson_term.h"

namespace lanewise::math {

// Below this Legendre's fraction is too slow; above it the series for Q cancels too much.
template <FloatLanes V>
inline constexpr ScalarOf<V> kGammaFractionFrom = ByPrecision<V>(0.75, 1.5);

// A power of two near 1 / (x + 16): the unit in which a product of many terms x + k stays in range.
template <FloatLanes V>
V UnitOfTerms(V x) {
  return PowerOfTwo(-SplitNormal(x + 16, fitted::kLogLow<V>).exponent);
}

// A tail over the Poisson term. Both continued fractions have the form
// f = b(1) + c(1) / (b(2) + c(2) / (...)), so that their lanes share one loop:
//   P gives 1 + x / f   b(k) = a - x + k           c(k) = k x
//   Q gives a / f       b(k) = x - a + 2 k - 1     c(k) = k (a - k)
template <FloatLanes V>
V GammaFraction(V a, V x, MaskOf<V> lower) {
  constexpr int kSteps = ByPrecision<V>(20, 36);
  // Q converges slowly at a small x.
  constexpr int kSlowSteps = ByPrecision<V>(28, 56);
  const auto slow = (!lower) & (x < 2 * kGammaFractionFrom<V>);

  const V unit = UnitOfTerms(Max(a, x));
  const V b_start = Select(lower, a - x, (x - a) - 1) * unit;
  const V b_rise = Select(lower, unit, unit + unit);
  const V c_start = Select(lower, x, a) * (unit * unit);
  const V c_fall = Select(lower, 0, unit * unit);
  // What is cut off is about 4 k / 3 + b(0).
  const auto rest_after = [&](int k) { return Fma(k * 4 / 3 + 1, unit, b_start); };
  V numerator = rest_after(kSteps);
  V denominator = 1;
  const auto descend = [&](int from, int to) {
    for (int k = from; k > to; --k) {
      const V carried = k * Fma(-V(k), c_fall, c_start) * denominator;
      denominator = numerator;
      numerator = Fma(Fma(k, b_rise, b_start), numerator, carried);
    }
  };
  if (Any(slow)) [[unlikely]] {
    numerator = rest_after(kSlowSteps);
    descend(kSlowSteps, kSteps);
    numerator = Select(slow, numerator, rest_after(kSteps));
    denominator = Select(slow, denominator, 1);
  }
  descend(kSteps, 0);
  return Fma(Select(lower, x, a), denominator * unit / numerator, Select(lower, V(1), 0));
}

// Q for a < 1 and a small x, where P may be near 1. With 1 + w = x^a / gamma(1 + a), it is
// (1 + w) a x (1 / (a + 1) - x / 2 (1 / (a + 2) - x / 3 (...))) - w.
template <FloatLanes V>
V UpperGammaNearZero(V a, V x) {
  V numerator = 0;
  V denominator = 1;
  for (int k = ByPrecision<V>(9, 19); k > 0; --k) {
    denominator = denominator * (k + 1);
    numerator = Fma(-Fma(x, a, x * k), numerator, denominator);
    denominator = Fma(denominator, a, denominator * k);
  }
  const V power = Expm1(a * Log(x));
  const V reciprocal = a * fitted::ReciprocalGammaSlope(a);
  const V w = power + Fma(power, reciprocal, reciprocal);
  // Subnormal terms may round to a sum below 0.
  return Max(Fma(Fma(w, a, a), x * numerator / denominator, -w), 0);
}

// The sum of c(k, eta) / a^k, for r = 1 / a.
template <FloatLanes V>
V UniformSum(V r, V eta) {
  V last = fitted::UniformTerm3(eta);
  if constexpr (kIsDouble<V>) {
    last = Horner(r, last, fitted::UniformTerm4(eta), fitted::UniformTerm5(eta),
                  fitted::UniformTerm6(eta), fitted::UniformTerm7(eta), fitted::UniformTerm8(eta),
                  fitted::UniformTerm9(eta));
  }
  return Horner(r, fitted::UniformTerm0(eta), fitted::UniformTerm1(eta), fitted::UniformTerm2(eta),
                last);
}

// The tail over exp(-z^2), where z^2 = a eta^2 / 2 is the Poisson exponent (Temme, 1979):
// erfcx(z) / 2 +- UniformSum / sqrt(2 pi a). For the lower tail, that sign and eta's are negative.
template <FloatLanes V>
V UniformGammaTail(V a, V exponent, MaskOf<V> lower) {
  const V z = Sqrt(exponent);
  const V r = 1 / a;
  const V root = Sqrt(r + r);
  const V signed_root = Select(lower, -root, root);
  const V correction = UniformSum(r, z * signed_root) * (0.5 / fitted::kSqrtPi<V>);
  return Fma(correction, signed_root, 0.5 / ErfcxReciprocal(z));
}

// P in the lanes that are `lower`, and Q in the others.
template <FloatLanes V>
struct GammaTail {
  GammaTail(V a, V x) {
    const auto large = a >= fitted::kUniformFrom<V>;
    lower = x < Select(large, a, Max(a - 0.25, kGammaFractionFrom<V>));
    const DoubleWord<V> exponent = PoissonExponent(a, x);
    const auto nonzero = exponent.hi < fitted::kErfcLimit<V> * fitted::kErfcLimit<V>;
    const auto uniform = nonzero & large & (0.5 * a <= x) & (0.5 * x <= a);
    const auto summed = nonzero & !uniform;

    V factor = 0;
    if (Any(summed)) factor = GammaFraction(a, x, lower) * PoissonScale(a);
    if (Any(uniform)) {
      factor = Select(uniform, UniformGammaTail(a, Rounded(exponent), lower), factor);
    }
    const auto [mantissa, n] = ExpScaled(-exponent);
    value = Select(nonzero, Min(Rounded(Scaled<V>{mantissa * factor, n}), 1), 0);
  }

  MaskOf<V> lower;
  V value;
};

// `value`, but `at_zero` for a = 0, and NaN for negative arguments and where there is no limit.
template <FloatLanes V>
V WithGammaEdges(V a, V x, V value, ScalarOf<V> at_zero) {
  const auto defined = (a >= 0) & (x >= 0) & (Max(a, x) > 0) & IsFinite(Min(a, x));
  return Select(defined, Select(a == 0, at_zero, value), Nan<V>());
}

template <FloatLanes V>
V Igamma(V a, V x) {
  if (!Any(a >= 0)) return Nan<V>();
  const GammaTail<V> tail(a, x);
  return WithGammaEdges(a, x, Select(tail.lower, tail.value, 1 - tail.value), 1);
}

template <FloatLanes V>
V Igammac(V a, V x) {
  if (!Any(a >= 0)) return Nan<V>();
  const GammaTail<V> tail(a, x);
  V q = Select(tail.lower, 1 - tail.value, tail.value);
  const auto cancels = tail.lower & (a < 1) & (tail.value > 0.5);
  if (Any(cancels)) q = Select(cancels, UpperGammaNearZero(a, x), q);
  return WithGammaEdges(a, x, q, 0);
}

}  // namespace lanewise::math
