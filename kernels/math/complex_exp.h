// Exponentials of complex numbers: a real exponential times a point on the unit circle.
#pragma once

#include "kernels/math/complex.h"
#include "kernels/math/fitted/complex_exp.h"
#include "kernels/math/trig.h"
#include "kernels/math/wide_exp.h"

namespace lanewise::math {

// cos(angle) + i sin(angle).
template <FloatLanes V>
Complex<V> Cis(V angle) {
  const auto [sine, cosine] = SinCos(angle);
  return {cosine, sine};
}

// 2^(i y). The angle is summed in turns, over as many digits of log(2) / (2 pi) as y needs, and
// whole turns are dropped from each exact product.
template <FloatLanes V>
Complex<V> CisOfExp2(V y) {
  constexpr ScalarOf<V> kEpsilon = LimitsOf<V>::kEpsilon;
  const auto fraction = [](V x) { return x - Rint(x); };
  DoubleWord<V> turns = {0, 0};
  V shifted = y;
  const V negligible = Min(Magnitude(y), 1) * (kEpsilon / 64);
  for (int i = 0; i < fitted::kTurnsPerLn2Digits<V>; ++i) {
    const auto counts = Magnitude(shifted) > negligible;
    if (!Any(counts)) break;
    const DoubleWord<V> term = TwoProduct(shifted, fitted::TurnsPerLn2Digit(SignedOf<V>(i)));
    const DoubleWord<V> sum = turns + TwoSum(fraction(term.hi), fraction(term.lo));
    turns = Select(counts, DoubleWord<V>{fraction(sum.hi), sum.lo}, turns);
    shifted = shifted * kEpsilon;
  }
  const DoubleWord<V> angle = turns * DoubleWord<V>{2 * fitted::kPi<V>, 2 * fitted::kPiLo<V>};
  // For a tiny y the turns underflow.
  const auto summed = Magnitude(y) > kEpsilon;
  const Complex<V> unit = Cis(Select(summed, angle.hi, y * fitted::kLn2<V>));
  return {Fma(-unit.im, angle.lo, unit.re),
          Select(summed, Fma(unit.re, angle.lo, unit.im), unit.im)};
}

// size * unit as the exponential of z, with C99's values where the angle is 0 or not finite.
template <class V>
Complex<V> ExpFromFactors(Complex<V> z, Scaled<V> size, Complex<V> unit) {
  const Complex<V> stand_in = {1, Select(z.re < 0, WithSignOfNumber(V(0), z.im), Nan<V>())};
  const Complex<V> product = Times(Select(IsInf(z.re) & !IsFinite(z.im), stand_in, unit), size);
  return {product.re, Select(z.im == 0, z.im, product.im)};
}

template <class V>
Complex<V> ComplexExp(Complex<V> z) {
  return ExpFromFactors(z, WideExp(z.re), Cis(z.im));
}

template <class V>
Complex<V> ComplexExp2(Complex<V> z) {
  return ExpFromFactors(z, WideExp2(z.re), CisOfExp2(z.im));
}

// Beyond this, one of 1 and exp(x) is lost beside the other.
inline constexpr int kExpDominates = 40;

// The real part of exp(x) unit - 1, as expm1(x) cos - (1 - cos). Near a cosine of 1, the last term
// comes from the sine.
template <class V>
V RealPartLessOne(V x, Complex<V> unit) {
  const V versine = Select(unit.re > 0.8, unit.im * unit.im / (1 + unit.re), 1 - unit.re);
  return Fma(Expm1(x), unit.re, 0 - versine);
}

template <class V>
Complex<V> ComplexExpm1(Complex<V> z) {
  const Complex<V> unit = Cis(z.im);
  const Complex<V> power = ExpFromFactors(z, WideExp(z.re), unit);
  return {Select(Magnitude(z.re) < kExpDominates, RealPartLessOne(z.re, unit), power.re - 1),
          power.im};
}

// conj(1 / w) for w = 1 + exp(-conj(z)), which keeps its digits beside the poles. Far to the left
// it is exp(z).
template <class V>
Complex<V> ComplexSigmoid(Complex<V> z) {
  const auto far_left = z.re < -kExpDominates;
  const V x = Select(far_left, z.re, -z.re);
  const Complex<V> unit = Cis(z.im);
  const Complex<V> power = ExpFromFactors(Complex<V>{x, z.im}, WideExp(x), unit);
  const Complex<V> w = {
      Select(x < -kExpDominates, 1, -RealPartLessOne(x, Complex<V>{-unit.re, unit.im})), power.im};
  const DoubleWord<V> norm = Norm(w);
  return Select(far_left, power,
                {OverNorm(DoubleWord<V>{w.re, 0}, norm), OverNorm(DoubleWord<V>{w.im, 0}, norm)});
}

}  // namespace lanewise::math
