// Logarithms of complex numbers: log(|z|^2) / 2 + i angle(z). The square is kept in two words,
// since near the unit circle its logarithm is what is left after 1 is taken off.
#pragma once

#include "kernels/math/complex.h"
#include "kernels/math/inverse_trig.h"
#include "kernels/math/log.h"

namespace lanewise::math {

// |z|^2 = 2^n (1 + f) (1 + correction).
template <FloatLanes V>
struct NormArgument {
  NormArgument(DoubleWord<V> re, V im) {
    const Complex<V> z = {re.hi, im};
    const V exponent = EvenExponentOf(LargerPart(z));
    const V scale = PowerOfTwo(-exponent);
    const DoubleWord<V> norm =
        Select(IsInf(z), DoubleWord<V>{Infinity<V>(), 0},
               Norm(DoubleWord<V>{re.hi * scale, re.lo * scale}, im * scale));
    reduced = LogArgument<V>::Of(norm.hi);
    reduced.n = reduced.n + 2 * exponent;
    correction = norm.lo / Max(norm.hi, LimitsOf<V>::kMinNormal);
  }

  explicit NormArgument(Complex<V> z) : NormArgument({z.re, 0}, z.im) {}

  V LogOfModulus() const { return 0.5 * reduced.Log(Log1pMinusArgument(reduced.f) + correction); }

  // log((1 + f) (1 + correction)) times a constant of two words.
  V LogOfMantissa(ScalarOf<V> hi, ScalarOf<V> lo) const {
    return Fma(correction, hi, reduced.LogOfMantissa(hi, lo));
  }

  LogArgument<V> reduced;
  V correction;
};

template <class V>
Complex<V> ComplexLog(Complex<V> z) {
  return {NormArgument<V>(z).LogOfModulus(), Atan2(z.im, z.re)};
}

template <class V>
Complex<V> ComplexLog1p(Complex<V> z) {
  const DoubleWord<V> re = TwoSum(V(1), z.re);
  return {NormArgument<V>(re, z.im).LogOfModulus(), Atan2(z.im, re.hi)};
}

template <class V>
Complex<V> ComplexLog2(Complex<V> z) {
  const NormArgument<V> norm(z);
  return {0.5 * (norm.reduced.n + norm.LogOfMantissa(fitted::kLog2E<V>, fitted::kLog2ELo<V>)),
          Atan2(z.im, z.re) * fitted::kLog2E<V>};
}

template <class V>
Complex<V> ComplexLog10(Complex<V> z) {
  const NormArgument<V> norm(z);
  const V n = norm.reduced.n;
  const V rest = norm.LogOfMantissa(fitted::kLog10E<V>, fitted::kLog10ELo<V>);
  return {0.5 * Fma(n, fitted::kLog10Of2<V>, Fma(n, fitted::kLog10Of2Lo<V>, rest)),
          Atan2(z.im, z.re) * fitted::kLog10E<V>};
}

}  // namespace lanewise::math
