// Roots and small powers of complex numbers.
#pragma once

#include "kernels/math/complex_arithmetic.h"

namespace lanewise::math {

template <class V>
Complex<V> ComplexSquare(Complex<V> z) {
  const V half = z.re * z.im;
  const Complex<V> square = {DifferenceOfProducts(z.re, z.re, z.im, z.im), half + half};
  if (Any(IsNan(square))) [[unlikely]] {
    return Select(IsNan(square), ComplexMultiply(z, z), square);
  }
  return square;
}

template <class V>
Complex<V> ComplexReciprocal(Complex<V> z) {
  return ComplexDivide(Complex<V>{1, 0}, z);
}

// The root's larger part is sqrt((|z| + |x|) / 2), in which nothing cancels, and twice the product
// of its parts is y.
template <class V>
Complex<V> ComplexSqrt(Complex<V> z) {
  const auto [w, exponent] = Normalize(z);
  const V root = Sqrt(0.5 * (Sqrt(Norm(w).hi) + Magnitude(w.re))) * PowerOfTwo(0.5 * exponent);
  const V larger = Select(IsInf(z), Infinity<V>(), root);
  const V ratio = Magnitude(z.im) / Max(LimitsOf<V>::kMinNormal, larger + larger);
  const V smaller = Select(IsInf(z.im), Infinity<V>(), ratio);
  const auto left = z.re < 0;
  return {Select(left, smaller, larger), WithSignOfNumber(Select(left, larger, smaller), z.im)};
}

template <class V>
Complex<V> ComplexRsqrt(Complex<V> z) {
  return ComplexReciprocal(ComplexSqrt(z));
}

template <class V>
Complex<V> ComplexMultiplyAdd(Complex<V> a, Complex<V> b, Complex<V> c) {
  return ComplexAddScaled(c, b, a);
}

template <class V>
Complex<V> ComplexMultiplySubtract(Complex<V> a, Complex<V> b, Complex<V> c) {
  return ComplexAddScaled(Negate(c), b, a);
}

}  // namespace lanewise::math
