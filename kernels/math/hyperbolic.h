// The hyperbolic functions and their inverses.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/fitted/hyperbolic.h"
#include "kernels/math/log.h"

namespace lanewise::math {

// (exp(a) + kSign exp(-a)) / 2 for a >= 0, without a division. With a = n log(2) + r and
// q = kSign 4^-n, it is 2^(n - 1) ((1 + q) cosh(r) + (1 - q) sinh(r)).
template <int kSign, FloatLanes V>
Scaled<V> MeanOfExponentials(const ExpArgument<V>& reduced) {
  const V r = reduced.Remainder();
  const V square = r * r;
  const V cosh_rest = square * Fma(square, fitted::CoshTail(square), 0.5);
  const V sinh_rest = Fma(square * r, fitted::SinhTail(square), reduced.Tail());
  const V q = PowerOfTwo(Max(-2 * reduced.n, -kNegligibleBits));
  const DoubleWord<V> even = FastTwoSum(V(1), kSign > 0 ? q : -q);
  const V odd = kSign > 0 ? 1 - q : 1 + q;
  const V rest = Fma(odd, sinh_rest, Fma(even.hi, cosh_rest, even.lo));
  return {Fma(odd, reduced.head, even.hi) + rest, reduced.n - 1};
}

template <FloatLanes V>
V Sinh(V x) {
  return CopySign(Rounded(MeanOfExponentials<-1>(ExpArgument<V>(Magnitude(x)))), x);
}

// h + 1 / (4 h) for h = exp(|x|) / 2, which overflows only with the result.
template <FloatLanes V>
V Cosh(V x) {
  const auto [mantissa, exponent] = ExpScaled(Magnitude(x));
  const V half = Rounded(Scaled<V>{mantissa, exponent - 1});
  return half + 0.25 / half;
}

// A polynomial near 0, and 1 - 2 / (exp(2 |x|) + 1) beyond.
template <FloatLanes V>
V Tanh(V x) {
  const V a = Min(kNegligibleBits / 2, Magnitude(x));
  const V square = a * a;
  const V near = Fma(square * a, fitted::TanhTail(square), a);
  const auto [mantissa, exponent] = ExpScaled(2 * a);
  const V far = 1 - 2 / Fma(mantissa, PowerOfTwo(exponent), 1);
  return CopySign(Select(a < fitted::kTanhLimit<V>, near, far), x);
}

// 1 / x within 6%, which is enough to weigh a rounding error: subtracting bits negates an exponent.
template <FloatLanes V>
V RoughReciprocal(V x) {
  return FromBits(BitsOf(V(1)) + BitsOf(V(0.95)) - BitsOf(x));
}

// log(1 + w) + doublings log(2), for a moderate w >= 0.
template <FloatLanes V>
V Log1pOfSum(DoubleWord<V> w, V doublings) {
  auto reduced = LogArgument<V>::OfOnePlus(w.hi);
  reduced.n = reduced.n + doublings;
  return reduced.Log(Fma(w.lo, RoughReciprocal(1 + w.hi), Log1pMinusArgument(reduced.f)));
}

// Far out, asinh and acosh are both log(2 a). So a huge a, whose square might overflow, can give
// up a power of two. Infinity rides in that exponent.
template <FloatLanes V>
Scaled<V> ShrunkIfHuge(V a) {
  constexpr int kKept = 32;
  const auto huge = a > PowerOfTwo(V(kKept));
  if (Any(huge)) [[unlikely]] {
    const auto [mantissa, exponent] = SplitForLog(a, 1);
    return {Select(huge, mantissa * PowerOfTwo(V(kKept)), a), Select(huge, exponent - kKept, 0)};
  }
  return {a, 0};
}

// log(1 + a + a^2 / (1 + sqrt(1 + a^2))) for a = |x|.
template <FloatLanes V>
V Asinh(V x) {
  const auto [a, doublings] = ShrunkIfHuge(Magnitude(x));
  const V excess = a * a / (1 + Sqrt(Fma(a, a, 1)));
  return CopySign(Log1pOfSum(FastTwoSum(a, excess), doublings), x);
}

// log(1 + sqrt(x^2 - 1) + (x - 1)), with the root's rounding error added back.
template <FloatLanes V>
V Acosh(V x) {
  const auto [a, doublings] = ShrunkIfHuge(x);
  const V square = Fma(a, a, -1);
  const V root = Sqrt(square);
  DoubleWord<V> w = FastTwoSum(root, a - 1);
  w.lo = Fma(Fma(-root, root, square), 0.5 * RoughReciprocal(root), w.lo);
  return Select(x < 1, Nan<V>(), Log1pOfSum(w, doublings));
}

// log(1 + 2 a + 2 a^2 / (1 - a)) / 2 for a = |x|.
template <FloatLanes V>
V Atanh(V x) {
  const V a = Magnitude(x);
  const V twice = 2 * a;
  V result = 0.5 * Log1pOfSum(TwoSum(twice, twice * a / (1 - a)), V(0));
  if (Any(a >= 1)) [[unlikely]] {
    result = Select(a >= 1, LogOfSpecial(1 - a), result);
  }
  return CopySign(result, x);
}

}  // namespace lanewise::math
