// Three expansions of the regularised incomplete beta function I(a, b, x), for float64 lanes.
// incomplete_beta.h says where each serves. kBits is the precision that is wanted, and lanes that
// are not `wanted` hold up no loop.
#pragma once

#include "kernels/math/fitted/gamma.h"
#include "kernels/math/fitted/incomplete_gamma.h"
#include "kernels/math/log.h"
#include "kernels/math/normal_tail.h"

namespace lanewise::math {

template <int kBits>
inline constexpr double kBetaTolerance = 0.5 / (uint64{1} << kBits);

// (a + 1) x^a (1 - x)^b / (a B(a, b) I), for x < (a + 1) / (a + b + 2).
//
// This is the even part of the classical continued fraction. Written in lambda = a - (a + b) x, its
// denominators do not cancel for large shapes (DiDonato and Morris, 1992). It is summed as the
// differences of its convergents (Steed), until each lane's are negligible: in about 100 steps at
// most.
template <int kBits, FloatLanes V>
V BetaFraction(V a, V b, V x, V lambda, MaskOf<V> wanted) {
  constexpr int kMostSteps = 128;
  const V start = lambda + 1;
  V sum = start;
  V term = Select(wanted, V(-1), 0);
  V inverse = 1 / (a + 1);  // Of a + 2 m - 1.
  V carry = 1;
  for (int m = 1; m <= kMostSteps && Any(term != 0); ++m) {
    const V falling = m * ((b - m) * x);
    const V numerator = carry * falling * ((a + b + (m - 1)) * x * inverse);
    const V first = Fma(falling, inverse, m);
    inverse = 1 / (a + (2 * m + 1));
    const V share = (a + m) * inverse;
    const V denominator = Fma(share, Fma(m, 2 - x, start), first);
    const V ratio = 1 / (m == 1 ? denominator : denominator + numerator);
    term = term * -numerator * ratio;
    term = Select(Magnitude(term) > kBetaTolerance<kBits> * sum, term, 0);
    sum = sum + term;
    carry = share * ratio;
  }
  return sum;
}

// In the variable w of Temme's uniform expansion (1982), the beta density is exp(-w^2 / 2) w / u
// times a constant. Here u is the distance below the mean, in about standard deviations, and
//
//   u du/dw = w (1 + skew u - u^2 / (a + b)).
//
// This finds the Taylor series of w / u from that equation. It converges for w^2 < 4 pi min(a, b).
template <FloatLanes V, int kTerms>
void BetaDensitySeries(V a, V b, V (&density)[kTerms]) {
  const V inverse = 1 / (a + b);
  const V skew = (a - b) * inverse * Sqrt(1 / a + 1 / b);
  V u[kTerms];       // Of u / w.
  V square[kTerms];  // Of its square.
  u[0] = square[0] = density[0] = 1;
  for (int k = 1; k < kTerms; ++k) {
    const V slope = k == 1 ? skew : Fma(skew, u[k - 1], -inverse * square[k - 2]);
    square[k] = slope * (2.0 / (k + 2));
    V cross = 0;
    V known = 0;
    for (int j = 1; j < k; ++j) {
      cross = Fma(u[j], u[k - j], cross);
      known = Fma(u[j], density[k - j], known);
    }
    u[k] = 0.5 * (square[k] - cross);
    density[k] = -(u[k] + known);
  }
}

// I exp(w^2 / 2) below the mean, by integrating that series term by term. Each integral by parts
// leaves a power of w, and an integral two powers lower. The last is the normal tail, whose
// coefficient is also the constant by which the density must be divided.
template <int kBits, FloatLanes V>
V UniformBetaTail(V a, V b, V w) {
  constexpr int kTerms = kBits / 3 + 1;
  V c[kTerms];
  BetaDensitySeries(a, b, c);
  V powers = 0;
  for (int k = kTerms - 1; k > 0; --k) {
    powers = Fma(powers, w, c[k]);
    if (k > 1) c[k - 2] = Fma(k - 1, c[k], c[k - 2]);
  }
  return 1 / GaussianOverTail(w) + powers / (c[0] * fitted::kSqrtTwoPi<V>);
}

// (1 + u) (1 + v) - 1.
template <FloatLanes V>
V CompoundExcess(V u, V v) {
  return Fma(u, v, u + v);
}

// log(x^a gamma(b + a) / gamma(b)) for a <= 1 and b >= 8, to an error in proportion to a:
// Stirling's series is differenced term by term.
template <FloatLanes V>
V LogOfRisingPower(V a, V b, V x) {
  const V inverse = 1 / b;
  const V t = a * inverse;
  V excess = -t / (1 + t);  // Of (1 + t)^-(2 m + 1).
  const V step = CompoundExcess(excess, excess);
  V derivative = inverse;
  V series = 0;
  for (int m = 0; m < 10; ++m) {
    series = Fma(fitted::EulerMaclaurin<V>(m) * derivative, excess, series);
    derivative = derivative * (inverse * inverse * ((2 * m + 1) * (2 * m + 2)));
    excess = CompoundExcess(excess, step);
  }
  // x is lifted, since a subnormal product would lose digits.
  auto product = LogArgument<V>::Of(x * (1 / LimitsOf<V>::kEpsilon) * (b + a));
  product.n = product.n - LimitsOf<V>::kFractionBits;
  const V rest = Fma(b - 0.5, Log1pMinusArgument(t), Fma(-0.5, t, series));
  return Fma(a, product.Log(Log1pMinusArgument(product.f)), rest);
}

// 1 - I for a < 1, b x < 2 and x up to about 1/2, where I is near 1. I is the product of
//
//   x^a gamma(b + a) / gamma(b),  1 / gamma(1 + a)  and  1 + a sum (1 - b)_n x^n / (n! (a + n)),
//
// each of which is held as its excess over 1. The recurrence of gamma brings b beyond 8.
template <int kBits, FloatLanes V>
V UpperBetaNearZero(V a, V b, V x, MaskOf<V> wanted) {
  constexpr int kShift = 8;
  V term = Select(wanted, V(1), 0);
  V sum = 0;
  for (int n = 1; n <= kBits && Any(term != 0); ++n) {
    term = term * ((n - b) * x / n);
    term = Select(Magnitude(term) > kBetaTolerance<kBits>, term, 0);
    sum = sum + term / (a + n);
  }
  V divisor = 0;
  for (int k = kShift - 1; k >= 0; --k) divisor = CompoundExcess(divisor, a / (b + k));
  const V power = Expm1(LogOfRisingPower(a, b + kShift, x));
  const V excess =
      CompoundExcess(power, CompoundExcess(a * sum, a * fitted::ReciprocalGammaSlope(a)));
  // Subnormal terms may round to a difference below 0.
  return Max((divisor - excess) / (1 + divisor), 0);
}

}  // namespace lanewise::math
