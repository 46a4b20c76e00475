// The hyperbolic functions and their inverses.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/fitted/hyperbolic.h"
#include "kernels/math/log.h"
#include "kernels/math/moderate.h"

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
  const auto [mantissa, exponent] = ExpOfModerate(2 * a);
  const V far = Fma(ReciprocalOfModerate(Fma(mantissa, PowerOfTwo(exponent), 1)), -2, 1);
  return CopySign(Select(a < fitted::kTanhLimit<V>, near, far), x);
}

// 1 / (2 x) within 13%, and exactly for x = 1. That is enough to weigh a rounding error.
// Subtracting bits negates an exponent.
template <FloatLanes V>
V RoughHalfReciprocal(V x) {
  return FromBits(BitsOf(V(1)) + BitsOf(V(0.5)) - BitsOf(x));
}

// From here asinh and acosh are both log(2 x), and squares might overflow.
inline constexpr double kHugeArea = 0x1p32;

// log(a + b + error) for a^2 - b^2 = 1, where a or b is a rounded root with that error. Then a - b
// is the reciprocal that weighs the errors. Lanes that are `extreme` give acosh(x) instead, for an
// x that is huge or at most 1.
template <FloatLanes V>
V LogOfConjugate(V a, V b, V root, V residual, MaskOf<V> extreme, V x) {
  const DoubleWord<V> sum = FastTwoSum(a, b);
  V error = Fma(residual, RoughHalfReciprocal(root), sum.lo);
  V weight = a - b;
  auto [mantissa, n] = SplitNormal(sum.hi, fitted::kLogLow<V>);
  if (Any(extreme)) [[unlikely]] {
    const Scaled<V> far = SplitForLog(x, fitted::kLogLow<V>);
    mantissa = Select(extreme, far.mantissa, mantissa);
    n = Select(extreme, Select(x > 1, far.exponent + 1, Select(x == 1, 0, Nan<V>())), n);
    error = Select(extreme, 0, error);
    weight = Select(extreme, 0, weight);
  }
  const V f = mantissa - 1;
  return LogArgument<V>{n, f}.Log(Fma(error, weight, Log1pMinusArgument(f)));
}

// log(sqrt(x^2 + 1) + |x|).
template <FloatLanes V>
V Asinh(V x) {
  const V a = Magnitude(x);
  const V root = SqrtOfModerate(Fma(a, a, 1));
  const V residual = Fma(a, a, Fma(-root, root, 1));
  return CopySign(LogOfConjugate(root, a, root, residual, a > kHugeArea, a), x);
}

// log(x + sqrt(x^2 - 1)).
template <FloatLanes V>
V Acosh(V x) {
  const V square = Fma(x, x, -1);
  const V root = SqrtOfModerate(square);
  const auto extreme = (x <= 1) | (x > kHugeArea);
  return LogOfConjugate(x, root, root, Fma(-root, root, square), extreme, x);
}

// n log(2) / 2 + atanh(s), where (1 + a) / (1 - a) = 2^n (1 + s) / (1 - s) for a = |x|, and s is
// small. The bits of the two terms give their ratio within 6%, which is enough to choose n.
template <FloatLanes V>
V Atanh(V x) {
  const V a = Magnitude(x);
  const V ratio = FromBits(BitsOf(1 + a) - BitsOf(1 - a) + BitsOf(V(1)));
  V n = SplitNormal(ratio, fitted::kAtanhLeastMantissa<V>).exponent;
  const V power = PowerOfTwo(n);
  V above = Fma(a, 1 + power, 1 - power);
  V below = Fma(a, 1 - power, 1 + power);
  // Next to 1, the power is too large for 1 + power to be exact.
  const auto edge = a > 1 - 8 * LimitsOf<V>::kEpsilon;
  if (Any(edge)) [[unlikely]] {
    above = Select(edge, Select(a < 1, Fma(power, a - 1, 1 + a), 0), above);
    below = Select(edge, Select(a < 1, Fma(power, 1 - a, 1 + a), 1), below);
    n = Select(a >= 1, -LogOfSpecial(1 - a), n);
  }
  const V s = above * ReciprocalOfModerate(below);
  const V square = s * s;
  const V rest = Fma(square * s, fitted::AtanhTail(square), n * (fitted::kShortLn2Lo<V> / 2));
  return CopySign(Fma(n, fitted::kShortLn2<V> / 2, s + rest), x);
}

}  // namespace lanewise::math
