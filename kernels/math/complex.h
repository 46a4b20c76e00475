// What the formulas for complex numbers share: classes, sizes and scaling.
#pragma once

#include "kernels/math/double_word.h"
#include "kernels/math/exponent.h"
#include "kernels/math/values.h"

namespace lanewise::math {

template <class V>
MaskOf<V> IsNan(Complex<V> z) {
  return EitherIsNan(z.re, z.im);
}

// As in C, an infinite part makes the number infinite even if the other is NaN.
template <class V>
MaskOf<V> IsInf(Complex<V> z) {
  return IsInf(z.re) | IsInf(z.im);
}

template <class V>
MaskOf<V> IsFinite(Complex<V> z) {
  return IsFinite(z.re) & IsFinite(z.im);
}

template <class V>
MaskOf<V> IsZero(Complex<V> z) {
  return (z.re == 0) & (z.im == 0);
}

template <class V>
Complex<V> ComplexNan() {
  return {Nan<V>(), Nan<V>()};
}

template <class V>
V LargerPart(Complex<V> z) {
  return Max(Magnitude(z.re), Magnitude(z.im));
}

template <class V>
V SmallerPart(Complex<V> z) {
  return Min(Magnitude(z.re), Magnitude(z.im));
}

template <class V>
Complex<V> operator*(Complex<V> z, V factor) {
  return {z.re * factor, z.im * factor};
}

// CopySign for a `sign` that may be NaN where the result is not.
template <FloatLanes V>
V WithSignOfNumber(V magnitude, V sign) {
  return CopySign(magnitude, Select(IsNan(sign), 0, sign));
}

// Whether products of two numbers of z's size, and their rounding errors, are normal numbers.
template <class V>
MaskOf<V> IsModerate(Complex<V> z) {
  constexpr double kLimit = ByPrecision<V>(0x1p48, 0x1p480);
  const V size = Magnitude(z.re) + Magnitude(z.im);
  return (size > 1 / kLimit) & (size < kLimit);
}

// For an infinite z, a finite number in its direction: each part is 1 or 0, with its sign.
template <class V>
Complex<V> DirectionOfInfinity(Complex<V> z) {
  const auto unit = [](V x) { return Select(IsNan(x), 0, CopySign(Select(IsInf(x), V(1), 0), x)); };
  return {unit(z.re), unit(z.im)};
}

// An even n for which size / 2^n is near 1, as far as 2^n and 2^-n are normal numbers.
template <FloatLanes V>
V EvenExponentOf(V size) {
  const V normal = Min(Max(size, LimitsOf<V>::kMinNormal), LimitsOf<V>::kMax / 2);
  return 2 * RintOfProduct(SplitNormal(normal, 1).exponent, 0.5);
}

// mantissa * 2^exponent.
template <class V>
struct ScaledComplex {
  Complex<V> mantissa;
  V exponent;
};

// The mantissa is moderate unless z is zero or not finite, and the exponent is even.
template <class V>
ScaledComplex<V> Normalize(Complex<V> z) {
  const V exponent = EvenExponentOf(LargerPart(z));
  return {z * PowerOfTwo(-exponent), exponent};
}

// Like Normalize, but an infinity becomes its direction, with an exponent beyond all others.
template <class V>
ScaledComplex<V> NormalizeInfinityToo(Complex<V> z) {
  const auto [mantissa, exponent] = Normalize(z);
  const auto infinite = IsInf(z);
  return {Select(infinite, DirectionOfInfinity(z), mantissa),
          Select(infinite, 8 * LimitsOf<V>::kBias, exponent)};
}

template <class V>
Complex<V> Times(Complex<V> z, Scaled<V> factor) {
  return {Times(z.re, factor), Times(z.im, factor)};
}

// |z|^2, for a moderate z.
template <class V>
DoubleWord<V> Norm(Complex<V> z) {
  return TwoProduct(z.re, z.re) + TwoProduct(z.im, z.im);
}

// The same for a real part of two words.
template <FloatLanes V>
DoubleWord<V> Norm(DoubleWord<V> re, V im) {
  return re * re + TwoProduct(im, im);
}

// x / norm with hardly more than one rounding, and the sign of a zero kept.
template <FloatLanes V>
V OverNorm(DoubleWord<V> x, DoubleWord<V> norm) {
  return CopySign(Rounded(x / norm), x.hi);
}

}  // namespace lanewise::math
