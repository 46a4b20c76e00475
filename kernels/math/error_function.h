// The error function, its complement and its inverse.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/fitted/erf_grid.h"
#include "kernels/math/fitted/erfinv_pieces.h"
#include "kernels/math/fitted/error_function.h"
#include "kernels/math/log.h"
#include "kernels/math/moderate.h"
#include "kernels/math/pieces.h"

namespace lanewise::math {

// erf(t) on [0, kErfLimit], by Taylor's series in d = t - r about the nearest point r of a grid.
template <FloatLanes V>
V ErfFromGrid(V t) {
  constexpr ScalarOf<V> kStep = fitted::kErfGridStep<V>;
  const V shifted_index = Fma(t, 1 / kStep, kRoundingShift<V>);
  const V r = Fma(shifted_index, kStep, -kRoundingShift<V> * kStep);  // Exact.
  V value;
  V slope;
  LookupPair(fitted::kErfGrid, BitsOf(shifted_index), value, slope);
  const V d = t - r;
  const V odd = Horner(d * d, -1, fitted::ErfTerm3(r * r), fitted::ErfTerm5(r * r));
  const V even = Horner(d * d, fitted::ErfTerm2(r * r), fitted::ErfTerm4(r * r));
  return Fma(slope, Fma(d * d, Fma(odd, r, even * d), d), value);
}

// In float32, an odd polynomial below 1. From there 1 - P(|x| - 1)^4: the fourth root of erfc falls
// gently enough for a polynomial, which spares an exponential.
template <FloatLanes V>
V Erf(V x) {
  const V t = Min(fitted::kErfLimit<V>, Magnitude(x));
  if constexpr (kIsDouble<V>) {
    return XorSign(ErfFromGrid(t), x);
  } else {
    const auto small = t < 1;
    const V p = fitted::ErfExcessOrErfcRoot(small, Select(small, t * t, t - 1));
    return CopySign(Select(small, Fma(t, p, t), Fma(-(p * p), p * p, 1)), x);
  }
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

// erfinv(x) / x - 1 for y = 1 - x^2 from kErfinvOuterBelow. In w = -log(y) it is nearly a line
// (Giles, 2011). In float64, pieces that narrow with y spare the logarithm.
template <FloatLanes V>
V ErfinvExcess(V y) {
  if constexpr (kIsDouble<V>) {
    constexpr int kShift =
        LimitsOf<V>::kFractionBits - static_cast<int>(fitted::kErfinvIndexBits<V>);
    const auto piece = BitsOf(Min(y, 1 - LimitsOf<V>::kEpsilon)) >> kShift;
    return Piecewise(fitted::kErfinvPieces, piece, y - FromBits(piece << kShift));
  } else {
    const V w = -Log(y);
    return Fma(w, fitted::ErfinvSlope(w - fitted::kErfinvMiddle<V>), fitted::kErfinvStart<V>);
  }
}

// erfinv(x) for such a y.
template <FloatLanes V>
V CentralErfinv(V x, V y) {
  if constexpr (kIsDouble<V>) {
    return CopySign(Fma(x, ErfinvExcess(y), x), x);
  } else {
    const V w = -RoughLog(y);
    return x * Fma(w, fitted::ErfinvSlope(w - fitted::kErfinvMiddle<V>), fitted::kSqrtPi<V> / 2);
  }
}

// For a smaller y, erfinv(x) is nearly sqrt(w).
template <FloatLanes V>
V Erfinv(V x) {
  const V y = Fma(-x, x, 1);
  const V central = CentralErfinv(x, y);
  const auto outer = y < fitted::kErfinvOuterBelow<V>;
  if (!Any(outer)) [[likely]]
    return central;
  const V root = Sqrt(-RoughLog(y));
  const V u = root - fitted::kErfinvTailOrigin<V>;
  const V tail = root + fitted::ErfinvTailNumerator(u) / fitted::ErfinvTailDenominator(u);
  return Select(outer, CopySign(Select(y > 0, tail, -LogOfSpecial(y)), x), central);
}

}  // namespace lanewise::math
