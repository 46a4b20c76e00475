// The parts of complex numbers, in Cartesian and in polar form.
#pragma once

#include "kernels/math/arithmetic.h"
#include "kernels/math/complex.h"
#include "kernels/math/fitted/constants.h"
#include "kernels/math/hypot.h"
#include "kernels/math/inverse_trig.h"

namespace lanewise::math {

template <FloatLanes V>
Complex<V> FromParts(V re, V im) {
  return {re, im};
}

template <class Value>
auto RealPart(Value x) {
  if constexpr (IsComplex<Value>) {
    return x.re;
  } else {
    return x;
  }
}

template <class Value>
auto ImaginaryPart(Value x) {
  if constexpr (IsComplex<Value>) {
    return x.im;
  } else {
    return Value{0};
  }
}

template <class Value>
Value Conjugate(Value x) {
  if constexpr (IsComplex<Value>) x.im = Negate(x.im);
  return x;
}

template <class V>
V ComplexAbsolute(Complex<V> z) {
  return Hypot(z.re, z.im);
}

template <class V>
V SquaredModulus(Complex<V> z) {
  return Select(IsInf(z), Infinity<V>(), Fma(z.re, z.re, z.im * z.im));
}

template <class V>
V Angle(Complex<V> z) {
  return Atan2(z.im, z.re);
}

template <FloatLanes V>
V AngleOfReal(V x) {
  return Select(IsNan(x), x, Select(SignBit(x), V(fitted::kPi<V>), 0));
}

// z / |z|. An infinity has the direction of its infinite parts.
template <class V>
Complex<V> ComplexSignum(Complex<V> z) {
  const Complex<V> w = NormalizeInfinityToo(z).mantissa;
  const V modulus = Sqrt(Norm(w).hi);
  const Complex<V> unit = Select(modulus == 0, Complex<V>{0, 0}, {w.re / modulus, w.im / modulus});
  return Select(IsNan(z), ComplexNan<V>(), unit);
}

}  // namespace lanewise::math
