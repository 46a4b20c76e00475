// Tests of closeness, and of the finer classes of numbers.
#pragma once

#include "kernels/math/comparison.h"
#include "kernels/math/hypot.h"

namespace lanewise::math {

template <Lanes V>
auto TestPositiveInf(V x) {
  if constexpr (FloatLanes<V>) {
    return x > LimitsOf<V>::kMax;
  } else {
    return Rebind<uint8, V>(0);
  }
}

template <Lanes V>
auto TestNegativeInf(V x) {
  return TestPositiveInf(-x);
}

template <class Value>
auto TestReal(Value x) {
  if constexpr (IsComplex<Value>) {
    return x.im == 0;
  } else {
    return Rebind<uint8, Value>(1);
  }
}

// Whether a and b are close, given |a - b| and |b|. An infinite distance is never close.
template <class Value, FloatLanes V>
auto IsCloseAt(Value a, Value b, V distance, V size, V rtol, V atol, V equal_nan) {
  const auto near = distance <= Min(LimitsOf<V>::kMax, Fma(rtol, size, atol));
  return Checked{near | Equal(a, b) | (IsNan(a) & IsNan(b) & (equal_nan != 0)),
                 !((rtol >= 0) & (atol >= 0))};
}

template <FloatLanes V>
auto IsClose(V a, V b, V rtol, V atol, V equal_nan) {
  return IsCloseAt(a, b, Magnitude(a - b), Magnitude(b), rtol, atol, equal_nan);
}

template <class V>
auto IsClose(Complex<V> a, Complex<V> b, Complex<V> rtol, Complex<V> atol, Complex<V> equal_nan) {
  // The modulus of b may overflow, but not its half.
  const V half_size = Hypot(0.5 * b.re, 0.5 * b.im);
  return IsCloseAt(a, b, Hypot(a.re - b.re, a.im - b.im), half_size, 2 * rtol.re, atol.re,
                   equal_nan.re);
}

}  // namespace lanewise::math
