// Activations of the form x g(x), for a gate g that rises from 0 to 1.
//
// Far to the left the gate underflows before the product does. So exponentials are lifted by a
// power of two, which the last operation takes off again.
#pragma once

#include "kernels/math/fitted/activation.h"
#include "kernels/math/moderate.h"
#include "kernels/math/normal_tail.h"

namespace lanewise::math {

// From here x exp(-x) rounds to 0.
template <FloatLanes V>
inline constexpr ScalarOf<V> kSiluLimit = ByPrecision<V>(110, 753);

template <FloatLanes V>
V Lifted(Scaled<V> x) {
  return x.mantissa * PowerOfTwo(x.exponent, kLiftBits);
}

// x g(x) for a gate with g(x) + g(-x) = 1, given t g(-t) for t = |x|, lifted.
template <FloatLanes V>
V Gated(V x, V shortfall) {
  return Fma(shortfall, -kUnlift, Max(-0.0, x));
}

template <FloatLanes V>
V LogisticGated(V x, V t, Scaled<V> decay) {
  const V lifted = Lifted(decay);
  return Gated(x, t * QuotientOfModerate(lifted, Fma(lifted, kUnlift, 1)));
}

template <FloatLanes V>
V Silu(V x) {
  const V t = Min(kSiluLimit<V>, Magnitude(x));
  return LogisticGated(x, t, ExpOfModerate(-t));
}

// t Gaussian(t) / GaussianOverTail(t), with the latter's denominator multiplied out, which leaves
// one division. Its rounding errors are on both sides of that, and mostly cancel.
template <FloatLanes V>
V Gelu(V x) {
  const V t = Min(fitted::kNormalLimit<V>, Magnitude(x));
  const V denominator = fitted::NormalDeficitDenominator(t);
  V numerator = fitted::NormalDeficitNumerator(t);
  if constexpr (kIsDouble<V>) numerator = Fma(denominator, -fitted::kSqrtTwoPiLo<V>, numerator);
  const V top = t * denominator;
  const V half = -0.5 * t;
  const V bottom = denominator + Fma(top, fitted::kSqrtTwoPi<V> / 2, half * numerator);
  // The 1 that leads the exponential joins in the product, which spares a rounding.
  const DoubleWord<V> exponent = TwoProduct(half, t);
  const auto reduced = ExpArgument<V>::OfModerate(exponent.hi);
  const V r = reduced.RemainderPlus(exponent.lo);
  const V decayed = Fma(top, r * Horner(r, 1, fitted::ExpTail(r)), top);
  return Gated(x, QuotientOfModerate(decayed, bottom) * PowerOfTwo(reduced.n, kLiftBits - 1));
}

// (1 + tanh(u)) / 2 is the logistic function of 2 u = t (linear + cubic t^2). The exponential
// would magnify a rounding of that, so it has two words.
template <FloatLanes V>
V GeluByTanh(V x) {
  const V t = Min(fitted::kGeluTanhLimit<V>, Magnitude(x));
  const DoubleWord<V> square = TwoProduct(t, t);
  const DoubleWord<V> sum =
      FastTwoFma(square.hi, V(fitted::kGeluCubic<V>), V(fitted::kGeluLinear<V>));
  const V rest = Fma(square.lo, fitted::kGeluCubic<V>,
                     Fma(square.hi, fitted::kGeluCubicLo<V>, fitted::kGeluLinearLo<V>));
  return LogisticGated(x, t, ExpOfModerate(DoubleWord<V>{sum.hi, sum.lo + rest} * -t));
}

// With e = exp(x) and s = e^2 + 2 e + 2, the gate tanh(log(1 + e)) is 1 - 2 / s, or also
// e (1 - (e^2 + e) / s). On either side of 0, one of those takes off at most 2/5.
template <FloatLanes V>
V Mish(V x) {
  constexpr int kLinear = 20;
  const V bounded = Max(-kSiluLimit<V>, Min(kLinear, x));
  const V lifted = Lifted(ExpOfModerate(bounded));
  const V e = lifted * kUnlift;
  const auto negative = x < 0;
  const V deficit = Select(negative, Fma(e, e, e), 2) * ReciprocalOfModerate(Fma(e, e + 2, 2));
  const V whole = Select(negative, bounded * lifted * kUnlift, bounded);
  return Select(x > kLinear, x, CopySign(Fma(-whole, deficit, whole), x));
}

}  // namespace lanewise::math
