// The family of complex exponentials and logarithms, and the ops that are made of both.
#pragma once

#include "kernels/math/complex_algebra.h"
#include "kernels/math/complex_exp.h"
#include "kernels/math/complex_log.h"

namespace lanewise::math {

// Whole powers up to 2^kSquarings - 1 are products, so that (1 + i)^2 is 2i exactly.
inline constexpr int kSquarings = 6;

// z^n for such an n >= 0. It is not finite if a product overflows.
template <class V>
Complex<V> ComplexNaturalPower(Complex<V> z, V n) {
  Complex<V> power = {1, 0};
  for (int bit = 0; bit < kSquarings && Any(n > 0); ++bit) {
    const V half = Floor(0.5 * n);
    power = Select(n > half + half, ProductInRange(power, z), power);
    z = ProductInRange(z, z);
    n = half;
  }
  return power;
}

template <class V>
Complex<V> ComplexPow(Complex<V> z, Complex<V> w) {
  const V n = Magnitude(w.re);
  auto whole = (w.im == 0) & (n == Floor(n)) & (n < (1 << kSquarings));
  Complex<V> product = z;
  if (Any(whole)) {
    if (Any(w.re < 0)) product = Select(w.re < 0, ComplexReciprocal(z), z);
    product = ComplexNaturalPower(product, Select(whole, n, 0));
    whole = whole & IsFinite(product);
    if (!Any(!whole)) return product;
  }
  return Select(whole, product, ComplexExp(ComplexMultiply(w, ComplexLog(z))));
}

// z power, or `otherwise()` where the power is NaN or the product overflows on the way.
template <class V, class Function>
Complex<V> ProductOrElse(Complex<V> z, Complex<V> power, Function otherwise) {
  const Complex<V> product = ProductInRange(z, power);
  if (!Any(IsNan(product))) [[likely]]
    return product;
  return Select(IsNan(product), otherwise(), product);
}

// 2^w as a size, which may be out of range, and a point on the unit circle.
template <class V>
struct PolarExp2 {
  explicit PolarExp2(Complex<V> w)
      : turns(w.im != 0),
        size(WideExp2(w.re)),
        turn(Any(turns) ? CisOfExp2(w.im) : Complex<V>{1, 0}) {}

  Complex<V> Scale(Complex<V> z) const {
    Scaled<V> factor = size;
    if (Any(turns)) {
      const auto [mantissa, exponent] = Normalize(z);
      z = Select(turns, ProductInRange(mantissa, turn), z);
      factor.exponent = Select(turns, size.exponent + exponent, size.exponent);
    }
    return Times(z, factor);
  }

  MaskOf<V> turns;
  Scaled<V> size;
  Complex<V> turn;
};

// z 2^w. A real w acts on each part alone.
template <class V>
auto ComplexTimesExp2(Complex<V> w) {
  const PolarExp2<V> polar(w);
  const auto usable = polar.turns & (Magnitude(w.re) <= kPlainPower);
  const V size = polar.size.mantissa * PowerOfTwo(polar.size.exponent);
  const Complex<V> power = polar.turn * Select(usable, size, Nan<V>());
  return [=](Complex<V> z) {
    if (!Any(polar.turns)) return Times(z, polar.size);
    return ProductOrElse(z, power, [&] { return polar.Scale(z); });
  };
}
template <class V>
Complex<V> ComplexTimesExp2(Complex<V> z, Complex<V> w) {
  return ComplexTimesExp2(w)(z);
}

// The same bits, given power = ComplexExp2(w), or NaN where w is real or beyond kPlainPower.
template <class V>
Complex<V> ComplexTimesGivenExp2(Complex<V> z, Complex<V> w, Complex<V> power) {
  return ProductOrElse(z, power, [&] { return PolarExp2<V>(w).Scale(z); });
}

// a + log(1 + exp(b - a)), where a has the larger real part.
template <class V>
Complex<V> ComplexLogAddExp(Complex<V> a, Complex<V> b) {
  const auto ascending = a.re < b.re;
  const Complex<V> larger = Select(ascending, b, a);
  const Complex<V> smaller = Select(ascending, a, b);
  // The difference of equal infinities is NaN.
  const V gap = Select(a.re == b.re, 0, smaller.re - larger.re);
  const DoubleWord<V> angle = TwoSum(smaller.im, -larger.im);
  Complex<V> ratio = ComplexExp(Complex<V>{gap, angle.hi});
  // The rounding of a large angle could turn the ratio to where it cancels the 1.
  const auto coarse = (Magnitude(angle.hi) > 32) & (Magnitude(angle.lo) > 0);
  if (Any(coarse)) [[unlikely]] {
    ratio = Select(coarse, ProductInRange(ratio, ComplexExp(Complex<V>{0, angle.lo})), ratio);
  }
  return Select(IsNan(a) | IsNan(b), ComplexNan<V>(), ComplexAdd(larger, ComplexLog1p(ratio)));
}

}  // namespace lanewise::math
