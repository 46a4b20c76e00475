// The tails of the standard normal distribution.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/fitted/normal.h"

namespace lanewise::math {

// exp(-t^2 / 2) / ndtr(-t): its asymptote sqrt(2 pi) t, plus a part that falls from 2. It has full
// precision on [0, kNormalLimit], and from there to 2^30 enough for the logarithm of the tail.
template <FloatLanes V>
V GaussianOverTail(V t) {
  const V inverse = ReciprocalOfModerate(fitted::NormalDeficitDenominator(t));
  const V deficit = Fma(fitted::NormalDeficitNumerator(t), inverse, -fitted::kSqrtTwoPiLo<V>);
  return Fma(t, fitted::kSqrtTwoPi<V>, Fma(-t, deficit, 2));
}

// exp(-t^2 / 2) for |t| <= kNormalLimit, from the exact square.
template <FloatLanes V>
Scaled<V> Gaussian(V t) {
  return ExpOfModerate(TwoProduct(-0.5 * t, t));
}

// ndtr(-t) for t in [0, kNormalLimit], for a caller that multiplies before the result may
// underflow. At the limit, even t times it rounds to 0.
template <FloatLanes V>
Scaled<V> NormalTail(V t) {
  const auto [mantissa, exponent] = Gaussian(t);
  return {mantissa / GaussianOverTail(t), exponent};
}

template <FloatLanes V>
V Ndtr(V x) {
  const V tail = Rounded(NormalTail(Min(fitted::kNormalLimit<V>, Magnitude(x))));
  return Select(x < 0, tail, 1 - tail);
}

}  // namespace lanewise::math
