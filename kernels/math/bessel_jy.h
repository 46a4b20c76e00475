// The Bessel functions that oscillate: J and Y of orders 0 and 1, and the spherical j0.
//
// Near 0, J is a power series, and Y has a second one times log(x) (DLMF 10.8). Beyond,
// J + i Y is a modulus and an angle, which both vary slowly beside their asymptotes (DLMF 10.18).
#pragma once

#include "kernels/math/bessel_forms.h"
#include "kernels/math/fitted/bessel_jy.h"
#include "kernels/math/log.h"
#include "kernels/math/moderate.h"
#include "kernels/math/shortcut.h"
#include "kernels/math/trig.h"
#include "kernels/math/wave.h"

namespace lanewise::math {

// The modulus times sin(x + phase + offset pi), for x >= kJySeriesBelow.
template <int kOrder, FloatLanes V>
V BesselWave(V x, ScalarOf<V> offset) {
  const V w = ReciprocalOfModerate(0.25 * x);
  const V z = w * w;
  V excess;
  V bend;
  if constexpr (kOrder == 0) {
    excess = RoughQuotient(fitted::Modulus0Numerator(z), fitted::Modulus0Denominator(z));
    bend = RoughQuotient(fitted::Phase0Numerator(z), fitted::Phase0Denominator(z));
  } else {
    excess = RoughQuotient(fitted::Modulus1Numerator(z), fitted::Modulus1Denominator(z));
    bend = RoughQuotient(fitted::Phase1Numerator(z), fitted::Phase1Denominator(z));
  }
  const V phase = w * Fma(z, bend, (4 * kOrder - 1) / 32.0);
  const V modulus = 0.25 * Sqrt(Fma(w, 8 * fitted::kInversePi<V>, w * z * excess));
  return Select(IsInf(x), 0, modulus * Wave(x, phase, V(offset)));
}

template <FloatLanes V>
V J0(V x) {
  const V a = Magnitude(x);
  return Piecewise(
      a < fitted::kJySeriesBelow<V>, [&] { return Fma(a * a, fitted::J0Series(a * a), 1); },
      [&] { return BesselWave<0>(a, 0.25); });
}

template <FloatLanes V>
V J1(V x) {
  const V a = Magnitude(x);
  const auto near = [&] { return a * Fma(a * a, fitted::J1Series(a * a), 0.5); };
  const auto far = [&] { return BesselWave<1>(a, -0.25); };
  return XorSign(Piecewise(a < fitted::kJySeriesBelow<V>, near, far), x);
}

template <FloatLanes V>
V Y0(V x) {
  const auto near = [&] {
    if (AllOfSeveral<V>(x < 0)) return Nan<V>();
    return Fma(Log(x), fitted::Y0Factor(x * x), fitted::Y0Rest(x * x));
  };
  return Piecewise(x < fitted::kJySeriesBelow<V>, near, [&] { return BesselWave<0>(x, -0.25); });
}

template <FloatLanes V>
V Y1(V x) {
  const auto near = [&] {
    if (AllOfSeveral<V>(x < 0)) return Nan<V>();
    return PoleAndLogTerms(x, -2 * fitted::kInversePi<V>, Log(x), fitted::Y1Factor(x * x),
                           fitted::Y1Rest(x * x));
  };
  return Piecewise(x < fitted::kJySeriesBelow<V>, near, [&] { return BesselWave<1>(x, -0.75); });
}

// sin(x) / x. Three words of pi keep the relative error small beside the zeros.
template <FloatLanes V>
V SphericalJ0(V x) {
  // Below epsilon the result is 1.
  const V a = Max(LimitsOf<V>::kEpsilon, Magnitude(x));
  const HalfTurns<V> turns = {Fma(a, fitted::kInversePi<V>, kRoundingShift<V>)};
  const V n = turns.Count();
  const V head = Fma(n, -fitted::kPi<V>, a);  // Exact.
  const V sin = turns.Sin(Fma(n, -fitted::kPiLo2<V>, Fma(n, -fitted::kPiLo<V>, head)));
  V result = QuotientOfModerate(sin, a);
  const auto huge = a > kModerateAngle<V>;
  if (Any(huge)) [[unlikely]] {
    result = Select(huge, Select(IsInf(a), 0, Sin(a) / a), result);
  }
  return result;
}

}  // namespace lanewise::math
