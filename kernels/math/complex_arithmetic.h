// Arithmetic on complex numbers, with no overflow or underflow on the way. Infinities follow C99's
// Annex G.
#pragma once

#include "kernels/math/arithmetic.h"
#include "kernels/math/complex.h"
#include "kernels/math/shortcut.h"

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
    return Complex<V>{x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
  };
  // Beside an infinite term only signs count, and a finite term must not overflow.
  const auto tame = [](V x) { return Select(IsInf(x), x, WithinMagnitude(x, 1)); };
  a = {tame(a.re), tame(a.im)};
  b = {tame(b.re), tame(b.im)};
  const auto bounded = [](Complex<V> z) { return Select(IsInf(z), DirectionOfInfinity(z), z); };
  const Complex<V> plain = product(a, b);
  return Select(IsNan(plain.re) & IsNan(plain.im), product(bounded(a), bounded(b)) * Infinity<V>(),
                plain);
}

template <class V>
Complex<V> ComplexMultiply(Complex<V> a, Complex<V> b) {
  const Complex<V> product = ProductInRange(a, b);
  // A part that overflows only on the way comes out as NaN.
  if (!Any(IsNan(product))) [[likely]]
    return product;
  // Parts whose product overflows are large, so they lose nothing in scaling.
  constexpr double kScale = ByPrecision<V>(0x1p65, 0x1p513);
  const V down = 1 / kScale;
  const V up = kScale;
  Complex<V> rescued = ProductInRange(a * down, b * down) * up * up;
  const auto finite = IsFinite(a) & IsFinite(b);
  if (Any(!finite)) rescued = Select(finite, rescued, ProductOfNonFinite(a, b));
  return {Select(IsNan(product.re), rescued.re, product.re),
          Select(IsNan(product.im), rescued.im, product.im)};
}

// a + alpha b. A real alpha acts on each part alone.
template <class V>
Complex<V> ComplexAddScaled(Complex<V> a, Complex<V> b, Complex<V> alpha) {
  const Complex<V> by_parts = {Fma(alpha.re, b.re, a.re), Fma(alpha.re, b.im, a.im)};
  const auto turns = alpha.im != 0;
  if (!Any(turns)) return by_parts;
  // A huge a may bring back a product that overflows.
  const auto huge = (LargerPart(a) > LimitsOf<V>::kMax * LimitsOf<V>::kEpsilon / 8) & IsFinite(b);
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
  if (AllOfSeveral<V>(real)) return {a.re / b.re, a.im / b.re};
  const auto extreme = (!real) & !((IsModerate(a) | IsZero(a)) & IsModerate(b));
  V exponent = 0;
  if (Any(extreme)) {
    const auto [top, top_exponent] = NormalizeInfinityToo(a);
    const auto [bottom, bottom_exponent] = NormalizeInfinityToo(b);
    exponent = top_exponent - bottom_exponent;
    a = Select(extreme, Select(IsInf(a) & IsInf(b), ComplexNan<V>(), top), a);
    b = Select(extreme, bottom, b);
  }
  const Complex<V> conjugate = {b.re, -b.im};
  const Complex<V> top = Select(real, a, ProductInRange(a, conjugate));
  const V bottom = Select(real, b.re, Norm(b).hi);
  const Complex<V> quotient = {top.re / bottom, top.im / bottom};
  if (!Any(extreme)) return quotient;
  return Select(extreme, Times(quotient, Scaled<V>{1, exponent}), quotient);
}

// Whether |a| > |b|, for operands without NaN. Squared moduli that agree to twice the precision are
// a tie, unless their larger parts are equal.
template <class V>
MaskOf<V> HasLargerModulus(Complex<V> a, Complex<V> b) {
  using L = LimitsOf<V>;
  const V a_size = LargerPart(a);
  const V b_size = LargerPart(b);
  const V scale = PowerOfTwo(-EvenExponentOf(Max(a_size, b_size)));
  const DoubleWord<V> a_norm = Norm(a * scale);
  const DoubleWord<V> b_norm = Norm(b * scale);
  const V excess = (a_norm.hi - b_norm.hi) + (a_norm.lo - b_norm.lo);
  const auto exceeds = excess > a_norm.hi * (2 * L::kEpsilon * L::kEpsilon);
  const auto dominates = (a_size >= b_size) & (SmallerPart(a) > SmallerPart(b));
  return (b_size <= L::kMax) & (exceeds | dominates | (a_size > L::kMax));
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
