// The family of smooth activations, and of the other functions of log-odds.
#pragma once

#include "kernels/math/elu.h"
#include "kernels/math/gated.h"
#include "kernels/math/log_odds.h"
#include "kernels/math/log_sum.h"

namespace lanewise::math {

// Beyond the limit, it has rounded to 1.
template <FloatLanes V>
V Softsign(V x) {
  const V bounded = WithinMagnitude(x, 4 / LimitsOf<V>::kEpsilon);
  return bounded / (1 + Magnitude(bounded));
}

// For a = |x|, a polynomial below 1. From there (a - 1) + 2 / (exp(2 a) + 1), in which nothing
// cancels.
template <FloatLanes V>
V TanhShrink(V x) {
  const V a = Magnitude(x);
  const V t = Min(kNegligibleBits / 2, a);
  const DoubleWord<V> square = TwoProduct(t, t);
  const V ratio = fitted::TanhDeficit(square.hi);
  // The weight of the square's low word need only be about right.
  const V near = t * Fma(square.hi, Fma(square.hi, ratio, 1.0 / 3), square.lo * 0.25);
  const auto [mantissa, exponent] = ExpOfModerate(2 * t);
  const V sum = Fma(mantissa, PowerOfTwo(exponent), 1);
  return CopySign(Select(a < 1, near, Fma(ReciprocalOfModerate(sum), 2, a - 1)), x);
}

}  // namespace lanewise::math
