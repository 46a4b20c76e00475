// The hyperbolic functions of x + i y, from those of x and the circular ones of y.
#pragma once

#include "kernels/math/complex_exp.h"
#include "kernels/math/hyperbolic.h"

namespace lanewise::math {

// sinh(x) and cosh(x), both over 2^(n - 1).
template <FloatLanes V>
struct ScaledHyperbolic {
  explicit ScaledHyperbolic(V x) {
    const ExpArgument<V> reduced(Magnitude(x), kWideExpLimit<V>);
    sinh = CopySign(MeanOfExponentials<-1>(reduced).mantissa, x);
    cosh = MeanOfExponentials<1>(reduced).mantissa;
    n = reduced.n;
  }

  V SinhTimes(V factor) const { return Times(factor, Scaled<V>{sinh, n - 1}); }
  V CoshTimes(V factor) const { return Times(factor, Scaled<V>{cosh, n - 1}); }

  V sinh;
  V cosh;
  V n;
};

template <class V>
Complex<V> ComplexSinh(Complex<V> z) {
  const ScaledHyperbolic<V> x(z.re);
  const Complex<V> unit = Cis(z.im);
  const V re = Select(IsInf(z.re) & !IsFinite(z.im), Infinity<V>(), x.SinhTimes(unit.re));
  return {Select(IsNan(re) & (z.re == 0), z.re, re), Select(z.im == 0, z.im, x.CoshTimes(unit.im))};
}

template <class V>
Complex<V> ComplexCosh(Complex<V> z) {
  const ScaledHyperbolic<V> x(z.re);
  const Complex<V> unit = Cis(z.im);
  const V im = x.SinhTimes(unit.im);
  return {Select(IsInf(z.re) & !IsFinite(z.im), Infinity<V>(), x.CoshTimes(unit.re)),
          Select(IsNan(im), Select(z.re == 0, 0, Select(z.im == 0, z.im, im)), im)};
}

// (sinh(x) cosh(x) + i sin(y) cos(y)) / (sinh(x)^2 + cos(y)^2), in which nothing cancels. With
// cosh(x) taken from sinh(x), the error of that drops out as the result nears 1.
template <class V>
Complex<V> ComplexTanh(Complex<V> z) {
  const ScaledHyperbolic<V> x(z.re);
  const Complex<V> stand_in = {1, WithSignOfNumber(V(0), z.im)};
  const Complex<V> unit = Select(IsInf(z.re) & !IsFinite(z.im), stand_in, Cis(z.im));
  const V scale = PowerOfTwo(1 - Min(x.n, kNegligibleBits / 2));
  const DoubleWord<V> norm = Norm(Complex<V>{x.sinh, unit.re * scale});
  const DoubleWord<V> cosh = Sqrt(TwoProduct(x.sinh, x.sinh) + scale * scale);
  const V re = OverNorm(cosh * x.sinh, norm);
  const V im = Rounded(Scaled<V>{OverNorm(TwoProduct(unit.im, 4 * unit.re), norm), -2 * x.n});
  return {Select(z.re == 0, z.re, re), Select(z.im == 0, z.im, im)};
}

}  // namespace lanewise::math
