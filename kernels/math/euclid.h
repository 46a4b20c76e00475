// The greatest common divisor and the least common multiple. Both are of the magnitudes, and wrap.
#pragma once

#include "kernels/math/division.h"
#include "kernels/math/sign.h"

namespace lanewise::math {

template <IntegerLanes V>
UnsignedOf<V> UnsignedMagnitude(V x) {
  return BitCast<ScalarOf<UnsignedOf<V>>>(Absolute(x));
}

// Euclid's algorithm. Each round at least halves both numbers, and since x mod 0 is x here, lanes
// that have finished stay as they are.
template <IntegerLanes U>
U Euclid(U a, U b) {
  for (int round = 0; round <= LimitsOf<U>::kBits && Any(Min(a, b) != 0); ++round) {
    a = DivideTruncating(a, b).remainder;
    b = DivideTruncating(b, a).remainder;
  }
  return a | b;
}

template <IntegerLanes V>
V GreatestCommonDivisor(V a, V b) {
  return BitCast<ScalarOf<V>>(Euclid(UnsignedMagnitude(a), UnsignedMagnitude(b)));
}

template <IntegerLanes V>
V LeastCommonMultiple(V a, V b) {
  const UnsignedOf<V> first = UnsignedMagnitude(a);
  const UnsignedOf<V> second = UnsignedMagnitude(b);
  return BitCast<ScalarOf<V>>(DivideTruncating(first, Euclid(first, second)).quotient * second);
}

}  // namespace lanewise::math
