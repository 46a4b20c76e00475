// The inverse circular and hyperbolic functions of complex numbers, with C99's branch cuts.
#pragma once

#include "kernels/math/complex_algebra.h"
#include "kernels/math/inverse_trig.h"
#include "kernels/math/log.h"

namespace lanewise::math {

// Beyond 2^kFarExponent, 1 is lost beside a number, and these functions follow their asymptotes.
template <FloatLanes V>
inline constexpr int kFarExponent = LimitsOf<V>::kFractionBits + 5;

// z brought down to about 2^kFarExponent if it is larger, so that it can be squared.
template <class V>
ScaledComplex<V> BroughtNear(Complex<V> z) {
  const auto far = !(Magnitude(z.re) + Magnitude(z.im) < PowerOfTwo(V(kFarExponent<V> + 2)));
  if (!Any(far)) return {z, 0};
  const auto [mantissa, exponent] = NormalizeInfinityToo(z);
  return {Select(far, mantissa * PowerOfTwo(V(kFarExponent<V>)), z),
          Select(far, exponent - kFarExponent<V>, 0)};
}

// Solves sin(u + i v) = x + i |y|. Then sinh(v) + i cos(u) is the square root of
// (x^2 + y^2 - 1) + 2 i |y|, and sin(u) is x / cosh(v).
template <FloatLanes V>
struct ArcsineParts {
  explicit ArcsineParts(Complex<V> z) {
    const auto [w, excess] = BroughtNear(z);
    const auto [sinh, cos] = ComplexSqrt(Complex<V>{(Norm(w) - V(1)).hi, 2 * Magnitude(w.im)});
    const V cosh = Sqrt(Fma(sinh, sinh, 1));
    const V half_tanh = sinh / (1 + cosh);  // Times sinh, it is cosh - 1 with all its digits.
    const V near_v = Log1p(Fma(sinh, half_tanh, sinh));
    v = Select(IsInf(z), Infinity<V>(), Fma(excess, fitted::kLn2<V>, near_v));
    sine = w.re;
    cosine = Select(z.re == 0, 1, Select(IsNan(z), Nan<V>(), Fma(cos, sinh * half_tanh, cos)));
  }

  V v;
  // sin(u) and cos(u), times one positive factor.
  V sine;
  V cosine;
};

template <class V>
Complex<V> ComplexAsin(Complex<V> z) {
  const ArcsineParts<V> parts(z);
  return {Atan2(parts.sine, parts.cosine), WithSignOfNumber(parts.v, z.im)};
}

template <class V>
Complex<V> ComplexAcos(Complex<V> z) {
  const ArcsineParts<V> parts(z);
  return {Atan2(parts.cosine, parts.sine), -WithSignOfNumber(parts.v, z.im)};
}

template <class V>
Complex<V> ComplexAcosh(Complex<V> z) {
  const ArcsineParts<V> parts(z);
  return {parts.v, WithSignOfNumber(Atan2(parts.cosine, parts.sine), z.im)};
}

// log(1 + 4 x / |1 - z|^2) / 4 + i atan2(2 y, 1 - |z|^2) / 2 for x >= 0 (Kahan, 1987).
template <class V>
Complex<V> ComplexAtanh(Complex<V> z) {
  const auto [w, excess] = BroughtNear(z);
  const V x = Magnitude(w.re);
  // Beside the pole, y^2 would underflow, and the real part follows -log|y| / 2.
  const V lift = Select(x == 1, Max(-kFarExponent<V> - EvenExponentOf(Magnitude(w.im)), 0), 0);
  const V distance = Norm(TwoSum(V(1), -x), w.im * PowerOfTwo(lift)).hi;
  const V log = Fma(lift, 2 * fitted::kLn2<V>, Log1p(4 * x / distance));
  const V re = Rounded(Scaled<V>{0.25 * log, -excess});
  const V im = 0.5 * Atan2(2 * w.im, 0 - (Norm(w) - V(1)).hi);
  return {WithSignOfNumber(Select(x == 0, 0, re), z.re), Select(IsNan(z.im), z.im, im)};
}

}  // namespace lanewise::math
