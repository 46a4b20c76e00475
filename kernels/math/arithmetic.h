// Arithmetic on real numbers. On bool, whose lanes are 0 or 1, the same formulas are "or" and
// "and".
#pragma once

#include "kernels/math/values.h"

namespace lanewise::math {

template <Lanes V>
V Add(V a, V b) {
  return a + b;
}

template <Lanes V>
V AddScaled(V a, V b, V alpha) {
  if constexpr (FloatLanes<V>) {
    return Fma(alpha, b, a);
  } else {
    return a + alpha * b;
  }
}

template <Lanes V>
V Subtract(V a, V b) {
  return a - b;
}

template <Lanes V>
V SubtractScaled(V a, V b, V alpha) {
  return AddScaled(a, b, -alpha);
}

template <Lanes V>
V Multiply(V a, V b) {
  return a * b;
}

template <FloatLanes V>
V Divide(V a, V b) {
  return a / b;
}

// Flips the sign bit of a float, also of a NaN.
template <Lanes V>
V Negate(V x) {
  if constexpr (FloatLanes<V>) {
    return FromBits(BitsOf(x) ^ LimitsOf<V>::kSignBit);
  } else {
    return -x;
  }
}
template <class Format, class Bits>
Half<Format, Bits> Negate(Half<Format, Bits> x) {
  return {x.bits ^ x.kSignBit};
}
template <class V>
Complex<V> Negate(Complex<V> z) {
  return {Negate(z.re), Negate(z.im)};
}

// Min and Max give their second operand for two zeros and for NaN. Taken both ways round, they so
// give both zeros, whose sign bits decide, and one NaN, whose bits survive an "or".
template <Lanes V>
V Minimum(V a, V b) {
  if constexpr (FloatLanes<V>) {
    return FromBits(BitsOf(Min(a, b)) | BitsOf(Min(b, a)));
  } else {
    return Min(a, b);
  }
}

template <Lanes V>
V Maximum(V a, V b) {
  if constexpr (FloatLanes<V>) {
    return Negate(Minimum(Negate(a), Negate(b)));
  } else {
    return Max(a, b);
  }
}

template <Lanes V>
V NumberOr(V x, V fallback) {
  if constexpr (FloatLanes<V>) {
    return Select(IsNan(x), fallback, x);
  } else {
    return x;
  }
}

template <Lanes V>
V MinimumNumber(V a, V b) {
  return Minimum(NumberOr(a, b), NumberOr(b, a));
}

template <Lanes V>
V MaximumNumber(V a, V b) {
  return Maximum(NumberOr(a, b), NumberOr(b, a));
}

}  // namespace lanewise::math
