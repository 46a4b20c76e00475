// Exponential linear units: a line for x > 0, and a multiple of expm1 below.
#pragma once

#include "kernels/math/shortcut.h"
#include "kernels/math/values.h"
#include "kernels/math/wide_exp.h"

namespace lanewise::math {

// expm1(x) as 2^n (r + r^2 P(r)) + (2^n - 1), for an x at which exp does not overflow. It is
// shorter than Expm1, and gives +0 for -0.
template <FloatLanes V>
V Expm1OfModerate(V x) {
  const auto reduced = ExpArgument<V>::OfModerate(Max(-kNegligibleBits, x));
  const V r = reduced.Remainder();
  const V power = PowerOfTwo(reduced.n);
  return Fma(power, Fma(r * r, fitted::ExpTail(r), r), power - 1);
}

template <FloatLanes V>
V Elu(V x, V alpha) {
  if (AllOfSeveral<V>(x >= 0)) return x;
  return Select(x >= 0, x, alpha * Expm1OfModerate(x));
}

// The constants that keep a mean of 0 and a variance of 1 (Klambauer and others, 2017).
template <FloatLanes V>
V Selu(V x) {
  constexpr double kScale = 1.0507009873554804934;
  constexpr double kScaleTimesAlpha = 1.7580993408473768599;
  if (AllOfSeveral<V>(x >= 0)) return kScale * x;
  return Select(x >= 0, kScale * x, kScaleTimesAlpha * Expm1OfModerate(x));
}

// alpha expm1(x / alpha) for a rounded quotient q > 1, whose error the exponential magnifies.
template <FloatLanes V>
V GrowingCelu(V x, V alpha, V q) {
  // The residual of a tiny x would underflow.
  const V lift = Select(alpha > -1, V(0x1p60), 1);
  const V rest = Fma(-q, alpha * lift, x * lift) / (alpha * lift);
  const auto [mantissa, exponent] = WideExp(DoubleWord<V>{q, Select(IsFinite(rest), rest, 0)});
  return Times(alpha, Scaled<V>{mantissa - PowerOfTwo(-Min(exponent, kNegligibleBits)), exponent});
}

// Where the quotient is tiny, and so may have underflowed, the function is x.
template <FloatLanes V>
auto Celu(V x, V alpha) {
  if (AllOfSeveral<V>(x >= 0)) return Checked{x, alpha == 0};
  const V q = x / alpha;
  const auto linear = (x >= 0) | (Magnitude(q) < LimitsOf<V>::kEpsilon / 4);
  V curve = alpha * Expm1OfModerate(q);
  const auto grows = (q > 1) & (alpha < 0);
  if (Any(grows)) [[unlikely]] {
    curve = Select(grows, GrowingCelu(x, alpha, q), curve);
  }
  return Checked{Select(linear, x, curve), alpha == 0};
}

}  // namespace lanewise::math
