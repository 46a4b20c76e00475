// What the formulas for complex numbers share: classes, sizes and scaling.
#pragma once

#include "kernels/math/exponent.h"
#include "kernels/math/values.h"

namespace lanewise::math {

template <class V>
MaskOf<V> IsNan(Complex<V> z) {
  return IsNan(z.re) | IsNan(z.im);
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

// z as a moderate number times an even power of two. An infinity has an exponent beyond all others.
template <class V>
Decomposed<Complex<V>, SignedOf<V>> Decompose(Complex<V> z) {
  using L = LimitsOf<V>;
  const auto field = SignedBitsOf(LargerPart(z)) >> L::kFractionBits;
  const auto exponent = (Min(Max(field, 1), 2 * L::kBias - 1) - L::kBias) & ~1;
  const auto infinite = IsInf(z);
  return {Select(infinite, DirectionOfInfinity(z), z * NormalPowerOfTwo(-exponent)),
          Select(infinite, 8 * L::kBias, exponent)};
}

template <class V>
Complex<V> Compose(Complex<V> z, SignedOf<V> n) {
  return {Compose(z.re, n), Compose(z.im, n)};
}

}  // namespace lanewise::math
