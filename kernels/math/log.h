// Logarithms. Each writes its argument as 2^n (1 + f), with an exact f near 0.
#pragma once

#include "kernels/math/double_word.h"
#include "kernels/math/fitted/constants.h"
#include "kernels/math/fitted/log.h"
#include "kernels/math/scaled.h"

namespace lanewise::math {

// log(1 + f) - f for f in [-1/4, 1/2]. In float64 a polynomial in f would be long, so it uses
// log(1 + f) = 2 atanh(s) for s = f / (2 + f), where 2 s = f - f^2 / 2 + s f^2 / 2.
template <FloatLanes V>
V Log1pMinusArgument(V f) {
  if constexpr (kIsDouble<V>) {
    const V s = f / (2 + f);
    const V z = s * s;
    const V half_square = 0.5 * f * f;
    return Fma(s, Fma(z, fitted::TwiceAtanhTail(z), half_square), -half_square);
  } else {
    return f * f * fitted::Log1pTail(f);
  }
}

// 2^n (1 + f). The logarithms of 0 and infinity ride in n: both words of each
// constant that multiplies it are positive, so an infinity survives.
template <FloatLanes V>
struct LogArgument {
  static LogArgument Of(V x, ScalarOf<V> least_mantissa = fitted::kLogLow<V>) {
    const auto [mantissa, exponent] = SplitForLog(x, least_mantissa);
    return {exponent, mantissa - 1};
  }

  // Of 1 + x, for a finite x > -1, without rounding the sum.
  static LogArgument OfOnePlus(V x) {
    const V sum = 1 + x;
    const auto [mantissa, exponent] = SplitNormal(sum, fitted::kLogLow<V>);
    // 2^-n, by way of a multiple that is always normal.
    const V scale = FromBits(BitsOf(mantissa) - BitsOf(sum) + BitsOf(V(4))) * 0.25;
    return {exponent, Fma(x, scale, scale - 1)};
  }

  // The natural logarithm, given log(1 + f) - f.
  V Log(V rest) const {
    return Fma(n, fitted::kShortLn2<V>, f + Fma(n, fitted::kShortLn2Lo<V>, rest));
  }

  // log(1 + f) times a constant of two words.
  V LogOfMantissa(ScalarOf<V> hi, ScalarOf<V> lo) const {
    return Fma(f, hi, Fma(Log1pMinusArgument(f), hi, f * lo));
  }

  V n;
  V f;
};

template <FloatLanes V>
V Log(V x) {
  const auto reduced = LogArgument<V>::Of(x);
  if constexpr (kIsDouble<V>) {
    return reduced.Log(Log1pMinusArgument(reduced.f));
  } else {
    const auto [n, f] = reduced;
    const V small = Fma(f * f, fitted::Log1pTail(f), Fma(n, fitted::kShortLn2Lo<V>, f));
    return Fma(n, fitted::kShortLn2<V>, small);
  }
}

// whole + factor log(1 + f). The leading terms may cancel, so their product and sum are kept exact.
template <FloatLanes V>
V PlusScaledLog1p(DoubleWord<V> whole, DoubleWord<V> factor, V f) {
  const DoubleWord<V> linear = factor * f;
  const DoubleWord<V> sum = FastTwoSum(whole.hi, linear.hi);
  // Min turns the NaN beside an infinite sum into a number.
  return sum.hi + Fma(Log1pMinusArgument(f), factor.hi, Min(sum.lo, 1) + linear.lo + whole.lo);
}

// In float32, each base has its own polynomial. With mantissas from sqrt(1/2), at most half of the
// exponent's term cancels.
template <FloatLanes V>
V Log2(V x) {
  if constexpr (kIsDouble<V>) {
    const auto [n, f] = LogArgument<V>::Of(x);
    // Adding -0 changes nothing, so the compiler leaves it out.
    return PlusScaledLog1p<V>({n, -0.0}, {fitted::kLog2E<V>, fitted::kLog2ELo<V>}, f);
  } else {
    const auto [n, f] = LogArgument<V>::Of(x, fitted::kSqrtHalf<V>);
    return Fma(f, fitted::Log2Slope(f), n);
  }
}

template <FloatLanes V>
V Log10(V x) {
  if constexpr (kIsDouble<V>) {
    const auto [n, f] = LogArgument<V>::Of(x);
    return PlusScaledLog1p<V>({n * fitted::kLog10Of2<V>, n * fitted::kLog10Of2Lo<V>},
                              {fitted::kLog10E<V>, fitted::kLog10ELo<V>}, f);
  } else {
    const auto [n, f] = LogArgument<V>::Of(x, fitted::kSqrtHalf<V>);
    return Fma(n, fitted::kLog10Of2<V>, Fma(f, fitted::Log10Slope(f), n * fitted::kLog10Of2Lo<V>));
  }
}

template <FloatLanes V>
V Log1p(V x) {
  const auto reduced = LogArgument<V>::OfOnePlus(x);
  const V result = CopySign(reduced.Log(Log1pMinusArgument(reduced.f)), x);
  const auto special = !IsPositiveNormal(1 + x);
  if (Any(special)) [[unlikely]] {
    return Select(special, LogOfSpecial(1 + x), result);
  }
  return result;
}

// log(x) to a relative error of 2^-33 in float32 and 2^-62 in float64: enough for exp(y log(x)).
// Unless x is positive and finite, `hi` is Log(x) and `lo` is NaN.
//
// The mantissa's leading bits choose from a table an approximate reciprocal c, so short that
// r = mantissa c - 1 is exact. Then log(x) = n log(2) - log(c) + log(1 + r) (Tang, 1990).
template <FloatLanes V>
DoubleWord<V> LogDoubleWord(V x) {
  constexpr int kShift = LimitsOf<V>::kFractionBits - static_cast<int>(fitted::kLogTableBits<V>);
  const auto [mantissa, n] = SplitForLog(x, fitted::kLogTableLow<V>);
  const auto offset = BitsOf(mantissa) - BitsOf(V(fitted::kLogTableLow<V>));
  const auto index = BitCast<ScalarOf<SignedOf<V>>>(offset >> kShift);
  const V r = Fma(mantissa, fitted::LogTableReciprocal(index), -1);

  const V coarse = Fma(n, fitted::kShortLn2<V>, fitted::LogTable(index));  // Exact.
  const V coarse_lo = Fma(n, fitted::kShortLn2Lo<V>, fitted::LogTableLo(index));
  const DoubleWord<V> quadratic = FastTwoFma(-0.5 * r, r, r);
  const DoubleWord<V> sum = FastTwoSum(coarse, quadratic.hi);
  const V rest = Fma(r * r * r, fitted::Log1pCubicTail(r), coarse_lo + quadratic.lo + sum.lo);
  DoubleWord<V> result = FastTwoSum(sum.hi, rest);
  if (Any(!IsPositiveNormal(x))) [[unlikely]] {
    result.hi = Select(IsFinite(n), result.hi, n);
  }
  return result;
}

}  // namespace lanewise::math
