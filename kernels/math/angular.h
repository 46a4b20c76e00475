// The family of ops on angles: degrees, polar form, and the sine of pi x over pi x.
#pragma once

#include "kernels/math/complex_arithmetic.h"
#include "kernels/math/complex_hyperbolic.h"
#include "kernels/math/fitted/angular.h"
#include "kernels/math/reflection.h"

namespace lanewise::math {

template <FloatLanes V>
V Radians(V degrees) {
  return degrees * fitted::kRadiansPerDegree<V>;
}

template <FloatLanes V>
V Degrees(V radians) {
  return radians * fitted::kDegreesPerRadian<V>;
}

// Beside infinities and NaN, it has the values of Python's cmath.rect.
template <FloatLanes V>
Complex<V> Polar(V modulus, V angle) {
  const Complex<V> product = Cis(angle) * modulus;
  if (!Any(!IsFinite(product.im))) [[likely]]
    return product;
  const auto any_angle = (modulus == 0) & !IsFinite(angle);
  const V zero = Select(IsNan(modulus), 0, XorSign(angle, modulus));
  return {Select(any_angle | (IsInf(modulus) & !IsFinite(angle)), Magnitude(modulus), product.re),
          Select(any_angle, 0, Select(angle == 0, zero, product.im))};
}

// |x| = n + offset for the nearest whole n. An infinity counts as an even number.
template <FloatLanes V>
struct NearestWhole {
  explicit NearestWhole(V x) {
    constexpr ScalarOf<V> kWhole = 1 / LimitsOf<V>::kEpsilon;
    const V size = Min(2 * kWhole, Magnitude(x));
    // The sum's last place is 1.
    const V shift = Select(size < kWhole, V(kWhole), 0);
    const V shifted = size + shift;
    offset = size - (shifted - shift);
    sign = SignFromBit(BitsOf(shifted), 0);
  }

  V offset;
  V sign;  // That of (-1)^n.
};

template <FloatLanes V>
V Sinc(V x) {
  const NearestWhole<V> nearest(x);
  // Adding 0 makes the zeros positive.
  return Select(x == 0, 1, (XorSign(SinPiOverPi(nearest.offset), nearest.sign) + 0) / Magnitude(x));
}

// sin(pi z) / pi = (sin(pi x) cosh(pi y) + i cos(pi x) sinh(pi y)) / pi, up to the sign of
// (-1)^n for the whole n nearest to x.
template <FloatLanes V>
ScaledComplex<V> SinPiOverPi(V offset, V y) {
  const V bounded = WithinMagnitude(y, kWideExpLimit<V> / 4);
  const auto [angle, rest] = DoubleWord<V>{fitted::kPi<V>, fitted::kPiLo<V>} * bounded;
  const ScaledHyperbolic<V> h(angle);
  return {{SinPiOverPi(offset) * Fma(rest, h.sinh, h.cosh),
           SinPiOverPi(0.5 - Magnitude(offset)) * Fma(rest, h.cosh, h.sinh)},
          h.n - 1};
}

// The function is even, so z is first mirrored into the right half-plane.
template <class V>
Complex<V> ComplexSinc(Complex<V> z) {
  const Complex<V> right = {Magnitude(z.re), XorSign(z.im, z.re)};
  const NearestWhole<V> nearest(z.re);
  const auto [sine, sine_exponent] = SinPiOverPi(nearest.offset, right.im);
  const auto [w, exponent] = Normalize(right);
  // The sine takes most of the bound, so the quotient is rounded only once.
  const DoubleWord<V> norm = Norm(w);
  const V re = OverNorm(TwoProduct(sine.re, w.re) + TwoProduct(sine.im, w.im), norm);
  const V im = OverNorm(TwoProduct(sine.im, w.re) - TwoProduct(sine.re, w.im), norm);
  const Complex<V> quotient =
      Times(Complex<V>{XorSign(re, nearest.sign), XorSign(im, nearest.sign)},
            Scaled<V>{1, sine_exponent - exponent});
  const auto tiny = (LargerPart(z) < LimitsOf<V>::kEpsilon * LimitsOf<V>::kEpsilon) & !IsNan(z);
  return Select(tiny, Complex<V>{1, 0}, quotient);
}

}  // namespace lanewise::math
