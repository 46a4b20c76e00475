// Sine, cosine and tangent, from polynomials in the remainder of the angle modulo pi / 2.
#pragma once

#include "kernels/math/angle.h"

namespace lanewise::math {

template <class Value>
struct SineAndCosine {
  Value sin;
  Value cos;
};

// For |r| up to about pi / 4. The low words hold the last rounding.
template <FloatLanes V>
SineAndCosine<DoubleWord<V>> SinCosNearZero(DoubleWord<V> r) {
  const V square = r.hi * r.hi;
  const V cube = square * r.hi;
  const V cos_slope = Fma(r.hi, -0.5, Fma(cube, fitted::CosTail(square), -r.lo));
  return {FastTwoSum(r.hi, Fma(cube, fitted::SinTail(square), r.lo)),
          FastTwoFma(r.hi, cos_slope, V(1))};
}

// A float whose sign is the given bit of a quadrant.
template <IntegerLanes U>
auto SignFromBit(U quadrant, int bit) {
  return FromBits(quadrant << (LimitsOf<U>::kBits - 1 - bit));
}

template <FloatLanes V>
SineAndCosine<V> SinCos(V x) {
  const auto [quadrant, remainder] = ReduceAngle(Magnitude(x));
  const auto [sin, cos] = SinCosNearZero(remainder);
  const auto even = (quadrant & 1) == 0;
  return {XorSign(XorSign(Select(even, sin.hi, cos.hi), SignFromBit(quadrant, 1)), x),
          XorSign(Select(even, cos.hi, sin.hi), SignFromBit(quadrant + 1, 1))};
}

template <FloatLanes V>
V Sin(V x) {
  return SinCos(x).sin;
}

template <FloatLanes V>
V Cos(V x) {
  return SinCos(x).cos;
}

// The remainder's tangent, or in odd quadrants minus its reciprocal, refined by a Newton step.
template <FloatLanes V>
V Tan(V x) {
  const auto [quadrant, r] = ReduceAngle(Magnitude(x));
  const V square = r.hi * r.hi;
  const auto [hi, lo] =
      FastTwoSum(r.hi, Fma(square, Fma(r.hi, fitted::TanTail(square), r.lo), r.lo));
  const V guess = -1 / hi;
  const V refined = Fma(guess, Fma(guess, lo, Fma(guess, hi, 1)), guess);
  return XorSign(Select((quadrant & 1) == 0, hi, refined), x);
}

}  // namespace lanewise::math
