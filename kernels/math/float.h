// The bits and classes of floats, and polynomials: what nearly every formula needs.
#pragma once

#include "kernels/math/lanes.h"

namespace lanewise::math {

template <FloatLanes V>
UnsignedOf<V> BitsOf(V x) {
  return BitCast<ScalarOf<UnsignedOf<V>>>(x);
}

template <FloatLanes V>
SignedOf<V> SignedBitsOf(V x) {
  return BitCast<ScalarOf<SignedOf<V>>>(x);
}

template <IntegerLanes Bits>
auto FromBits(Bits bits) {
  return BitCast<Conditional<sizeof(ScalarOf<Bits>) == 8, double, float>>(bits);
}

template <FloatLanes V>
V Infinity() {
  return FromBits(UnsignedOf<V>(LimitsOf<V>::kInfinityBits));
}

template <FloatLanes V>
V Nan() {
  return FromBits(UnsignedOf<V>(LimitsOf<V>::kNanBits));
}

// The constant for V's precision.
template <FloatLanes V, class S>
constexpr S ByPrecision(S for_float, S for_double) {
  return kIsDouble<V> ? for_double : for_float;
}

template <FloatLanes V>
MaskOf<V> IsInf(V x) {
  return Magnitude(x) > LimitsOf<V>::kMax;
}

template <FloatLanes V>
MaskOf<V> IsFinite(V x) {
  return Magnitude(x) <= LimitsOf<V>::kMax;
}

template <FloatLanes V>
MaskOf<V> SignBit(V x) {
  return SignedBitsOf(x) < 0;
}

template <FloatLanes V>
bool AnySignBit(V x) {
  return Any(SignBit(x));
}

template <FloatLanes V>
V CopySign(V magnitude, V sign) {
  constexpr auto kSign = LimitsOf<V>::kSignBit;
  return FromBits((BitsOf(magnitude) & ~kSign) | (BitsOf(sign) & kSign));
}

// x, negated where the sign bit of `sign` is set.
template <FloatLanes V>
V XorSign(V x, V sign) {
  return FromBits(BitsOf(x) ^ (BitsOf(sign) & LimitsOf<V>::kSignBit));
}

// c0 + c1 x + c2 x^2 + ..., by Horner's rule. The coefficients are constants or lanes.
template <FloatLanes V, class First, class... Rest>
V Horner(V x, First c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return V(c0);
  } else {
    return Fma(Horner(x, rest...), x, c0);
  }
}

}  // namespace lanewise::math
