// Arithmetic on complex numbers, with no overflow or underflow on the way. Infinities follow C99's
// Annex G.
#pragma once

#include "kernels/math/arithmetic.h"
#include "kernels/math/complex.h"

namespace lanewise::math {

template <class V>
Complex<V> ComplexAdd(Complex<V> a, Complex<V> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class V>
Complex<V> ComplexSubtract(Complex<V> a, Complex<V> b) {
  return {a.re - b.re, a.im - b.im};
}

// a b - c d within two roundings of itself, however much cancels (Kahan).
template <FloatLanes V>
V DifferenceOfProducts(V a, V b, V c, V d) {
  const V rounded = c * d;
  return Fma(a, b, -rounded) - Fma(c, d, -rounded);
}

// a b, where no product of parts overflows.
template <class V>
Complex<V> ProductInRange(Complex<V> a, Complex<V> b) {
  return {DifferenceOfProducts(a.re, b.re, a.im, b.im),
          DifferenceOfProducts(a.re, b.im, -a.im, b.re)};
}

// a b, where a part is infinite or NaN. An infinity times anything but zero or NaN is infinite.
template <class V>
Complex<V> ProductOfNonFinite(Complex<V> a, Complex<V> b) {
  const auto product = [](Complex<V> x, Complex<V> y) {
    return Complex<V>{Fma(x.re, y.re, -(x.im * y.im)), Fma(x.re, y.im, x.im * y.re)};
  };
  const auto bounded = [](Complex<V> z) { return Select(IsInf(z), DirectionOfInfinity(z), z); };
  const Complex<V> plain = product(a, b);
  return Select(IsNan(plain.re) & IsNan(plain.im), product(bounded(a), bounded(b)) * Infinity<V>(),
                plain);
}

template <class V>
Complex<V> ComplexMultiply(Complex<V> a, Complex<V> b) {
  const Complex<V> product = ProductInRange(a, b);
  if (!Any(!IsFinite(product.re + product.im))) return product;
  // Parts whose product overflows are large, so they lose nothing in scaling.
  constexpr double kScale = ByPrecision<V>(0x1p65, 0x1p513);
  const V down = 1 / kScale;
  const V up = kScale;
  const Complex<V> rescued =
      Select(IsFinite(a) & IsFinite(b), ProductInRange(a * down, b * down) * up * up,
             ProductOfNonFinite(a, b));
  return {Select(IsFinite(product.re), product.re, rescued.re),
          Select(IsFinite(product.im), product.im, rescued.im)};
}

// a + alpha b. A real alpha acts on each part alone.
template <class V>
Complex<V> ComplexAddScaled(Complex<V> a, Complex<V> b, Complex<V> alpha) {
  const Complex<V> by_parts = {Fma(alpha.re, b.re, a.re), Fma(alpha.re, b.im, a.im)};
  const auto turns = alpha.im != 0;
  if (!Any(turns)) return by_parts;
  // A huge a may bring back a product that overflows.
  const auto huge = LargerPart(a) > LimitsOf<V>::kMax * LimitsOf<V>::kEpsilon / 8;
  const V down = Select(huge, V(0.5), 1);
  const Complex<V> sum = ComplexAdd(a * down, ComplexMultiply(alpha * down, b));
  return Select(turns, sum * Select(huge, V(2), 1), by_parts);
}

template <class V>
Complex<V> ComplexSubtractScaled(Complex<V> a, Complex<V> b, Complex<V> alpha) {
  return ComplexAddScaled(a, b, Negate(alpha));
}

// a conj(b) / |b|^2, on scaled operands if need be. A real b divides each part alone.
template <class V>
Complex<V> ComplexDivide(Complex<V> a, Complex<V> b) {
  const auto real = b.im == 0;
  const auto extreme = (!real) & !((IsModerate(a) | IsZero(a)) & IsModerate(b));
  SignedOf<V> exponent = 0;
  if (Any(extreme)) {
    const auto [top, top_exponent] = Decompose(a);
    const auto [bottom, bottom_exponent] = Decompose(b);
    exponent = top_exponent - bottom_exponent;
    a = Select(extreme, Select(IsInf(a) & IsInf(b), ComplexNan<V>(), top), a);
    b = Select(extreme, bottom, b);
  }
  const Complex<V> conjugate = {b.re, -b.im};
  const Complex<V> top = Select(real, a, ProductInRange(a, conjugate));
  const V bottom = Select(real, b.re, ProductInRange(b, conjugate).re);
  const Complex<V> quotient = {top.re / bottom, top.im / bottom};
  return Any(extreme) ? Select(extreme, Compose(quotient, exponent), quotient) : quotient;
}

// Whether |a| > |b|, for operands without NaN. With their parts sorted, that is the sign of
// (A1 - B1) (A1 + B1) - (B2 - A2) (B2 + A2), which keeps what the squares would round away.
template <class V>
MaskOf<V> HasLargerModulus(Complex<V> a, Complex<V> b) {
  using L = LimitsOf<V>;
  const V a1 = LargerPart(a);
  const V b1 = LargerPart(b);
  const V a2 = SmallerPart(a);
  const V b2 = SmallerPart(b);
  const V largest = Min(Max(Max(a1, b1), L::kMinNormal), L::kMax / 2);
  const V scale = NormalPowerOfTwo(L::kBias - (SignedBitsOf(largest) >> L::kFractionBits));
  const V excess = DifferenceOfProducts((a1 - b1) * scale, Fma(a1, scale, b1 * scale),
                                        (b2 - a2) * scale, Fma(b2, scale, a2 * scale));
  const auto dominates = (a1 >= b1) & (a2 > b2);
  return (b1 <= L::kMax) & ((excess > 0) | dominates | (a1 > L::kMax));
}

template <class V>
Complex<V> ComplexMaximum(Complex<V> a, Complex<V> b) {
  return Select(IsNan(a) | IsNan(b), ComplexNan<V>(), Select(HasLargerModulus(a, b), a, b));
}

template <class V>
Complex<V> ComplexMinimum(Complex<V> a, Complex<V> b) {
  return Select(IsNan(a) | IsNan(b), ComplexNan<V>(), Select(HasLargerModulus(b, a), a, b));
}

template <class V>
Complex<V> ComplexMaximumNumber(Complex<V> a, Complex<V> b) {
  return ComplexMaximum(Select(IsNan(a), b, a), Select(IsNan(b), a, b));
}

template <class V>
Complex<V> ComplexMinimumNumber(Complex<V> a, Complex<V> b) {
  return ComplexMinimum(Select(IsNan(a), b, a), Select(IsNan(b), a, b));
}

}  // namespace lanewise::math
