// The error function, its complement and its inverse.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/fitted/error_function.h"
#include "kernels/math/log.h"
#include "kernels/math/moderate.h"

namespace lanewise::math {

// An odd polynomial below 1. From there 1 - P(|x| - 1)^4: the fourth root of erfc falls gently
// enough for a polynomial, which spares an exponential.
template <FloatLanes V>
V Erf(V x) {
  const V t = Min(fitted::kErfLimit<V>, Magnitude(x));
  const auto small = t < 1;
  const V p = fitted::ErfExcessOrErfcRoot(small, Select(small, t * t, t - 1));
  return CopySign(Select(small, Fma(t, p, t), Fma(-(p * p), p * p, 1)), x);
}

// exp(-x^2) / erfc(x) on [0, kErfcLimit]: its asymptote sqrt(pi) x, plus a part that falls from 1.
template <FloatLanes V>
V ErfcxReciprocal(V x) {
  const V deficit =
      QuotientOfModerate(fitted::ErfcxDeficitNumerator(x), fitted::ErfcxDeficitDenominator(x));
  return Fma(x, fitted::kSqrtPi<V>, Fma(-x, deficit, 1));
}

// The square is exact, and the result may underflow only in the last step.
template <FloatLanes V>
V Erfc(V x) {
  const V t = Min(fitted::kErfcLimit<V>, Magnitude(x));
  const auto [mantissa, exponent] = ExpScaled(TwoProduct(-t, t));
  const V tail = Rounded(Scaled<V>{QuotientOfModerate(mantissa, ErfcxReciprocal(t)), exponent});
  return Select(x < 0, 2 - tail, tail);
}

// log(y) for a positive normal y. In float32 only the absolute error is small, about 2^-23.
template <FloatLanes V>
V RoughLog(V y) {
  const auto [mantissa, n] = SplitNormal(y, kIsDouble<V> ? fitted::kLogLow<V> : 1);
  const V f = mantissa - 1;
  if constexpr (kIsDouble<V>) {
    return LogArgument<V>{n, f}.Log(Log1pMinusArgument(f));
  } else {
    return Fma(n, fitted::kLn2<V>, f * fitted::RoughLogSlope(f));
  }
}

// In w = -log(1 - x^2), erfinv(x) / x is nearly a line, and for large w nearly sqrt(w) (Giles,
// 2011). The first form serves for |x| up to 0.9995.
template <FloatLanes V>
V Erfinv(V x) {
  const V y = Fma(-x, x, 1);
  const V w = -RoughLog(y);
  const V slope = fitted::ErfinvSlope(w - fitted::kErfinvMiddle<V>);
  const V central = x * Fma(w, slope, fitted::kSqrtPi<V> / 2);
  const auto outer = y < fitted::kErfinvOuterBelow<V>;
  if (!Any(outer)) [[likely]]
    return central;
  const V root = Sqrt(w);
  const V u = root - fitted::kErfinvTailOrigin<V>;
  const V tail = root + fitted::ErfinvTailNumerator(u) / fitted::ErfinvTailDenominator(u);
  return Select(outer, CopySign(Select(y > 0, tail, -LogOfSpecial(y)), x), central);
}

}  // namespace lanewise::math
