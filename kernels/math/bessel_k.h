// The modified Bessel functions of the second kind and orders 0 and 1.
//
// Near 0, each is two power series, one of them times log(x) (DLMF 10.31). Beyond, it is exp(-x)
// over the root of nearly 2 x / pi.
#pragma once

#include "kernels/math/bessel_forms.h"
#include "kernels/math/exp.h"
#include "kernels/math/fitted/bessel_k.h"
#include "kernels/math/log.h"
#include "kernels/math/shortcut.h"

namespace lanewise::math {

template <int kOrder, FloatLanes V>
V KNearZero(V x) {
  if (AllOfSeveral<V>(x < 0)) return Nan<V>();
  if constexpr (kOrder == 0) {
    return Fma(Log(x), fitted::K0Factor(x * x), fitted::K0Rest(x * x));
  } else {
    return PoleAndLogTerms(x, 1, Log(x), fitted::K1Factor(x * x), fitted::K1Rest(x * x));
  }
}

// exp(-x) / K(x) for x >= kKSeriesBelow.
template <int kOrder, FloatLanes V>
V KRoot(V x) {
  const auto bend = [](V d) {
    if constexpr (kOrder == 0) {
      return RoughQuotient(fitted::K0RootBendNumerator(d), fitted::K0RootBendDenominator(d));
    } else {
      return RoughQuotient(fitted::K1RootBendNumerator(d), fitted::K1RootBendDenominator(d));
    }
  };
  constexpr auto kStart = kOrder == 0 ? fitted::kK0RootStart<V> : fitted::kK1RootStart<V>;
  return RootOfNearLine(x - fitted::kKSeriesBelow<V>, kStart, 2 * fitted::kInversePi<V>, bend);
}

// It may underflow only in the last step.
template <int kOrder, FloatLanes V>
V BesselK(V x) {
  const auto far = [&] {
    const auto [mantissa, exponent] = ExpScaled(-x);
    return Rounded(Scaled<V>{mantissa / KRoot<kOrder>(x), exponent});
  };
  return Piecewise(x < fitted::kKSeriesBelow<V>, [&] { return KNearZero<kOrder>(x); }, far);
}

template <int kOrder, FloatLanes V>
V ScaledBesselK(V x) {
  const auto near = [&] { return KNearZero<kOrder>(x) * Fma(x, fitted::KScaleSlope(x), 1); };
  return Piecewise(x < fitted::kKSeriesBelow<V>, near, [&] { return 1 / KRoot<kOrder>(x); });
}

template <FloatLanes V>
V K0(V x) {
  return BesselK<0>(x);
}

template <FloatLanes V>
V K1(V x) {
  return BesselK<1>(x);
}

template <FloatLanes V>
V K0e(V x) {
  return ScaledBesselK<0>(x);
}

template <FloatLanes V>
V K1e(V x) {
  return ScaledBesselK<1>(x);
}

}  // namespace lanewise::math
