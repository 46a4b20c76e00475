// Blends and activations of complex numbers.
#pragma once

#include "kernels/math/complex_arithmetic.h"
#include "kernels/math/complex_hyperbolic.h"
#include "kernels/math/hypot.h"

namespace lanewise::math {

template <class V>
Complex<V> ComplexAddProduct(Complex<V> z, Complex<V> a, Complex<V> b, Complex<V> value) {
  return ComplexAddScaled(z, ComplexMultiply(a, b), value);
}

template <class V>
Complex<V> ComplexAddQuotient(Complex<V> z, Complex<V> a, Complex<V> b, Complex<V> value) {
  return ComplexAddScaled(z, ComplexDivide(a, b), value);
}

// From the nearer end, as Lerp. After an overflow it tries again with the ends halved.
template <class V>
Complex<V> ComplexLerp(Complex<V> start, Complex<V> end, Complex<V> weight) {
  const auto from_start = weight.re < 0.5;
  const Complex<V> base = Select(from_start, start, end);
  const Complex<V> w = {Select(from_start, weight.re, weight.re - 1), weight.im};
  const Complex<V> step = ComplexSubtract(end, start);
  const Complex<V> result = {Fma(w.re, step.re, Fma(-w.im, step.im, base.re)),
                             Fma(w.re, step.im, Fma(w.im, step.re, base.im))};
  const auto finite = IsFinite(result.re + result.im);
  if (!Any(!finite)) [[likely]]
    return result;
  const V half = 0.5;
  const Complex<V> half_step = ComplexSubtract(end * half, start * half);
  return Select(finite, result, ComplexAddScaled(base * half, half_step, w) * V(2));
}

// Far to the left the sigmoid is exp(z), and underflows before the product does. So it is taken
// further to the right, and the rest of the exponential comes last.
template <class V>
Complex<V> ComplexSilu(Complex<V> z) {
  z.re = Max(-kWideExpLimit<V>, z.re);
  const V nearer = Max(-kExpDominates - 1, z.re);
  const Complex<V> product = ComplexMultiply(z, ComplexSigmoid(Complex<V>{nearer, z.im}));
  const auto far = z.re < nearer;
  if (!Any(far)) [[likely]]
    return product;
  return Select(far, Times(product, WideExp(z.re - nearer)), product);
}

// A large z is halved, so that its modulus does not overflow. An infinite one gives its direction.
template <class V>
Complex<V> ComplexSoftsign(Complex<V> z) {
  const V scale = Select(LargerPart(z) > 2, V(0.5), 1);
  const auto infinite = IsInf(z) & !IsNan(z);
  const Complex<V> w = Select(infinite, DirectionOfInfinity(z), z * scale);
  const V bottom = Select(infinite, 0, scale) + Hypot(w.re, w.im);
  return Select(IsNan(z), ComplexNan<V>(), {w.re / bottom, w.im / bottom});
}

template <class V>
Complex<V> ComplexTanhShrink(Complex<V> z) {
  return ComplexSubtract(z, ComplexTanh(z));
}

}  // namespace lanewise::math
