// The family of zeta functions: Hurwitz's, the sum of (q + k)^-s over k >= 0, and Riemann's.
#pragma once

#include "kernels/math/fitted/zeta.h"
#include "kernels/math/gamma_function.h"
#include "kernels/math/outlined.h"
#include "kernels/math/polygamma.h"
#include "kernels/math/shortcut.h"

namespace lanewise::math {

// (1 + x)^-s for a finite x >= 0, to a small absolute error.
template <FloatLanes V>
V DecayingPower(V x, V s) {
  const auto base = LogArgument<V>::OfOnePlus(x);
  const V exponent = -s * base.Log(Log1pMinusArgument(base.f));
  const auto [mantissa, n] = ExpOfModerate(Max(-kNegligibleBits, exponent));
  return mantissa * PowerOfTwo(n);
}

// q^s zeta(s, q): a few terms, then the Euler-Maclaurin series, as for polygamma.
template <FloatLanes V>
V ScaledHurwitz(V s, V q) {
  constexpr int kTerms = kZetaTerms<V>;
  const V step = ReciprocalOfModerate(q);
  const V w = q + kTerms;
  const V inverse = ReciprocalOfModerate(w);
  // The power is one lower here, where it is near 1 whenever the tail's weight is large.
  const V last = DecayingPower(kTerms * step, s - 1);
  UnitWeights<V> weights;
  const V tail = last * (q * inverse) * ScaledZetaTail(w, inverse, s - 1, weights);
  // Where the series overflows, its factor is negligible.
  V sum = Select(last > 0x1p-64, tail, 0);
  for (int k = kTerms - 1; k > 0; --k) sum = sum + DecayingPower(k * step, s);
  return sum + 1;
}

// For s > 1 and q > 0, as q^(1 - s) times a factor that tends to 1 / (s - 1) for a large q. Each
// argument is cut off where that changes nothing.
template <FloatLanes V>
LANEWISE_OUTLINED V HurwitzOfPositive(V s, V q) {
  s = Min(ByPrecision<V>(0x1p40, 0x1p70), s);
  const auto [mantissa, exponent] = ExpScaled(LogDoubleWord(q) * TwoSum(V(1), -s));
  q = Min(0x1p80, q);
  return Rounded(Scaled<V>{mantissa * ScaledHurwitz(s, Max(0x1p-120, q)) / q, exponent});
}

// zeta(s, q) for a whole s and q < 0, given zeta(s, 1 - q). The sum of (q + k)^-s over all integers
// k is periodic, and has (-1)^s zeta(s, 1 - q) too much.
template <FloatLanes V>
V ReflectHurwitz(V s, V q, V mirrored) {
  const V r = OffsetFromInteger(q);
  const V near = HurwitzOfPositive(s, Magnitude(r));
  // The power would magnify the rounding of its base.
  const DoubleWord<V> other = FastTwoSum(V(1), -Magnitude(r));
  const V rounded = HurwitzOfPositive(s, other.hi);
  const V far = Select(IsInf(near), 0, rounded * Fma(-s, other.lo / other.hi, 1));
  const V difference = Select(Magnitude(r) == 0.5, 0, XorSign(near - far, r));
  return Select(Rint(0.5 * s) == 0.5 * s, near + (far - mirrored), difference + mirrored);
}

// As in PyTorch, it is infinite for s = 1 and at the poles in q, and NaN for s < 1 and where a
// negative base has no real power.
template <FloatLanes V>
V Zeta(V s, V q) {
  if (AllOfSeveral<V>(s < 1)) return Nan<V>();
  V y = HurwitzOfPositive(s, Select(q < 0, 1 - q, q));
  if (Any(q < 0)) y = Select(q < 0, Select(Rint(s) == s, ReflectHurwitz(s, q, y), Nan<V>()), y);
  const auto infinite = (s == 1) | ((q <= 0) & (Rint(q) == q));
  return Select((s >= 1) & !IsNan(q), Select(infinite, Infinity<V>(), y), Nan<V>());
}

// zeta(s) for s < 0 by Riemann's functional equation, given zeta(1 - s):
// (2 pi)^s sin(pi s / 2) gamma(1 - s) zeta(1 - s) / pi.
template <FloatLanes V>
V ReflectRiemann(V s, V mirrored) {
  const V z = Min(kGammaLimit, -s);
  const V large = Max(1, z);
  const DoubleWord<V> log_gamma =
      Select(z < 1, DoubleWord<V>{0, 0}, StirlingExponent(large, 1 / large));
  const DoubleWord<V> log_two_pi = {fitted::kLogTwoPi<V>, fitted::kLogTwoPiLo<V>};
  const auto [mantissa, exponent] = ExpScaled(log_gamma - log_two_pi * z);
  const V factor = Select(z < 1, 1 / Fma(z, fitted::ReciprocalGammaSlope(z), 1), z);
  // Adding 0 makes the zeros positive.
  const V product = Fma(SignedSinPiOverPi(0.5 * s), mirrored * factor, 0);
  return Rounded(Scaled<V>{mantissa * product, exponent});
}

// From 0 it is 1 + 2^-s (2 / (s - 1) + R(s)), where the rational function R rises from 1/2 to 1.
template <FloatLanes V>
V RiemannZeta(V s) {
  const auto negative = s < -0x1p-60;
  const V t = Min(fitted::kRiemannLimit<V>, Select(negative, 1 - s, s));
  const V rest = fitted::RiemannRestNumerator(t) / fitted::RiemannRestDenominator(t);
  const V y = Fma(Exp2(-t), 2 / Select(negative, -s, s - 1) + rest, 1);
  return Any(negative) ? Select(negative, ReflectRiemann(s, y), y) : y;
}

}  // namespace lanewise::math
