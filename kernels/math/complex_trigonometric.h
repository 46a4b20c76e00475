// The family of complex circular and hyperbolic functions. Each of one kind is its twin of the
// other kind, turned by a right angle.
#pragma once

#include "kernels/math/complex_hyperbolic.h"
#include "kernels/math/complex_inverse.h"

namespace lanewise::math {

// i conj(z). For an odd f that commutes with conj, -i f(i z) is Swapped(f(Swapped(z))).
template <class V>
Complex<V> Swapped(Complex<V> z) {
  return {z.im, z.re};
}

template <class V>
Complex<V> ComplexSin(Complex<V> z) {
  return Swapped(ComplexSinh(Swapped(z)));
}

template <class V>
Complex<V> ComplexCos(Complex<V> z) {
  return ComplexCosh(Complex<V>{-z.im, z.re});
}

template <class V>
Complex<V> ComplexTan(Complex<V> z) {
  return Swapped(ComplexTanh(Swapped(z)));
}

template <class V>
Complex<V> ComplexAsinh(Complex<V> z) {
  return Swapped(ComplexAsin(Swapped(z)));
}

template <class V>
Complex<V> ComplexAtan(Complex<V> z) {
  return Swapped(ComplexAtanh(Swapped(z)));
}

}  // namespace lanewise::math
