// betaln: the logarithm of the beta function's magnitude.
#pragma once

#include "kernels/math/beta_term.h"
#include "kernels/math/reflection.h"

namespace lanewise::math {

// For 0 < p <= q, in the terms of beta_term.h with r = p + q:
//
//   p log(p' / r') + q log(q' / r') + BetaLeftover - log(BetaScale p q / r).
//
// Both leading terms are negative, so large shapes cancel nothing. At p = 1 it is just -log(q).
template <FloatLanes V>
V LogBetaOfOrdered(V p, V q) {
  const V ratio = p / q;
  const auto reduced = LogArgument<V>::OfOnePlus(Select(q < 1, Max(p + q - 1, 0), ratio));
  const V growth = reduced.Log(Log1pMinusArgument(reduced.f));  // log(r' / q')
  const V powers = Fma(p, Log(Max(p, 1) / Max(q, 1)) - growth, Fma(-q, growth, BetaLeftover(p, q)));

  // A small p is lifted, since a subnormal product would lose digits.
  const V lift = Select(p < 1, V(LimitsOf<V>::kFractionBits), 0);
  const V scale = p * PowerOfTwo(lift) * (BetaScale(p, q) / (1 + ratio));
  auto last = LogArgument<V>::Of(Select(p == 1, q, scale));
  last.n = last.n - lift;
  const V y = Select(p == 1, 0, powers) - last.Log(Log1pMinusArgument(last.f));
  return Select(IsInf(q) & (p > 0), -Infinity<V>(), y);
}

// For p <= 0 and p <= q, reflection leads to a beta function of positive shapes. With r = p + q
// and s(x) = |sin(pi x)| / pi, |B(p, q)| is
//   1 / (s(p) q B(1 - p, r))                        for r > 0,
//   B(q, 1 - r) s(r) / s(p)                         for r <= 0 < q,
//   s(r) / (s(p) s(q) (1 - r) B(1 - p, 1 - q))      for q <= 0.
template <FloatLanes V>
class BetaReflection {
 public:
  BetaReflection(V p, V q) : p_(p), q_(q), r_(p + q), direct_((r_ <= 0) & (q > 0)) {}

  V First() const { return Select(direct_, q_, 1 - p_); }
  V Second() const { return Select(r_ > 0, r_, 1 - Select(direct_, r_, q_)); }

  // betaln(p, q), given that of the two shapes above. The poles are infinity, but those of gamma(p)
  // and gamma(r) cancel each other, as in SciPy.
  V Apply(V log_beta) const {
    const DoubleWord<V> offsets = TwoSum(OffsetFromInteger(p_), OffsetFromInteger(q_));
    const V of_p = Sine(OffsetFromInteger(p_));
    const V of_q = Select(q_ > 0, 1, Sine(OffsetFromInteger(q_)));
    const V of_r = Select(r_ > 0, 1, Sine(OffsetFromInteger(offsets.hi) + offsets.lo));
    const V factor = Select(r_ > 0, q_, Select(direct_, 1, 1 - r_));
    const V y = (Log(of_r) - Log(of_p)) - (Log(of_q) + Log(factor));
    const auto regular = (of_p > 0) & (of_q > 0) & IsFinite(q_);
    return Select(regular, y + Select(direct_, log_beta, -log_beta),
                  Select(direct_ & (of_r == 0), log_beta, Infinity<V>()));
  }

 private:
  static V Sine(V offset) { return Magnitude(SinPiOverPi(offset)); }

  V p_;
  V q_;
  V r_;
  MaskOf<V> direct_;
};

template <FloatLanes V>
V Betaln(V a, V b) {
  const V p = Min(a, b);
  const V q = Max(b, a);  // A NaN is in one of the two.
  const auto reflected = (p <= 0) & !IsNan(q);
  const BetaReflection<V> reflection(p, q);
  if (Any(reflected)) [[unlikely]] {
    a = Select(reflected, reflection.First(), a);
    b = Select(reflected, reflection.Second(), b);
  }
  const V y = LogBetaOfOrdered(Min(a, b), Max(b, a));
  return Any(reflected) ? Select(reflected, reflection.Apply(y), y) : y;
}

}  // namespace lanewise::math
