// The log-odds of a probability, and the functions that are made of log(1 + exp(x)).
#pragma once

#include "kernels/math/blend.h"
#include "kernels/math/fitted/activation.h"
#include "kernels/math/fitted/log_sum.h"
#include "kernels/math/log.h"
#include "kernels/math/moderate.h"
#include "kernels/math/shortcut.h"
#include "kernels/math/wide_exp.h"

namespace lanewise::math {

// log(1 + x) for x in [0, 1], which needs no reduction.
template <FloatLanes V>
V Log1pOfFraction(V x) {
  if constexpr (kIsDouble<V>) {
    // The terms of so long a polynomial in x itself would cancel near 1.
    return Fma(x, fitted::LogSumSlopeRest(x - 0.5) - (1 - fitted::kLogSumSlope<V>), x);
  } else {
    return Fma(x, x * fitted::Log1pFractionTail(x), x);
  }
}

// log(1 + exp(y)) / beta, for any y <= 0. A tiny beta brings back an exponential that has
// underflowed.
template <FloatLanes V>
V SoftplusExcess(DoubleWord<V> y, V beta) {
  const Scaled<V> decay = WideExp(y);
  const auto far = decay.exponent < -kNegligibleBits;
  // Beside 1, the logarithm is its argument; holding that back spares the slow subnormals.
  const V held = decay.mantissa * PowerOfTwo(Max(-kNegligibleBits, decay.exponent));
  return Select(far, Rounded(decay / Decompose(beta)), Log1pOfFraction(held) / beta);
}

// The larger of 0 and z = beta x, plus log(1 + exp(-|z|)), all over beta.
template <FloatLanes V>
V Softplus(V x, V beta, V threshold) {
  constexpr int kModerate = 40;
  const DoubleWord<V> z = TwoProduct(beta, x);
  const DoubleWord<V> y = {-Magnitude(z.hi), XorSign(-z.lo, z.hi)};
  const auto [mantissa, exponent] = ExpOfModerate(y);
  V excess = Log1pOfFraction(mantissa * PowerOfTwo(exponent));
  if (!AllOfSeveral<V>(beta == 1)) excess = QuotientOfModerate(excess, beta);
  const auto linear = z.hi > threshold;
  const auto plain = linear | ((y.hi >= -kModerate) & (beta > 0x1p-50) & (beta < 0x1p50));
  if (Any(!plain)) [[unlikely]] {
    excess = Select(plain, excess, SoftplusExcess(y, beta));
  }
  return Select(linear, x, Select(z.hi > 0, x + excess, excess));
}

template <FloatLanes V>
V LogSigmoid(V x) {
  return Min(-0.0, x) - Log1pOfFraction(Exp(-Magnitude(x)));
}

// For the smaller q of p and 1 - p, its magnitude is log(1 + (1 - 2 q) / q), which keeps its digits
// beside 1/2.
template <FloatLanes V>
V LogitOfSmaller(V q, V sign) {
  const auto ordinary = q >= LimitsOf<V>::kMinNormal;
  const auto reduced = LogArgument<V>::OfOnePlus(Fma(q, -2, 1) / q);
  V size = reduced.Log(Log1pMinusArgument(reduced.f));
  if (Any(!ordinary)) [[unlikely]] {
    size = Select(ordinary, size, Log(q));
  }
  return CopySign(size, sign);
}

template <FloatLanes V>
V Logit(V p) {
  return LogitOfSmaller(Min(1 - p, p), p - 0.5);
}

// The upper bound 1 - eps is never rounded: its logit is minus that of eps.
template <FloatLanes V>
V ClampedLogit(V p, V eps) {
  V q = Max(eps, Min(1 - p, p));
  V sign = p - 0.5;
  if (Any(eps >= 0.5)) [[unlikely]] {
    // The bounds have crossed, so every number is at one of them.
    const auto bounded = (eps >= 0.5) & !IsNan(p);
    q = Select(bounded, 1 - eps, q);
    sign = Select(bounded, Select(p < eps, eps - 0.5, 0.5 - eps), sign);
  }
  return LogitOfSmaller(q, sign);
}

}  // namespace lanewise::math
