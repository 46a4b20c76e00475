// Exponentials that reach far enough to carry the least subnormal factor into overflow.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/exponent.h"

namespace lanewise::math {

template <FloatLanes V>
inline constexpr ScalarOf<V> kWideExpLimit = 2 * kExpLimit<V>;

// Two to a power of up to this magnitude is a normal number, with room to spare.
inline constexpr int kPlainPower = 100;

template <FloatLanes V>
Scaled<V> WideExp(V x) {
  const ExpArgument<V> reduced(x, kWideExpLimit<V>);
  return {ExpNearZero(reduced.Remainder()), reduced.n};
}

// x.lo is ignored where x.hi is beyond the limit, so it may be NaN there.
template <FloatLanes V>
Scaled<V> WideExp(DoubleWord<V> x) {
  const ExpArgument<V> reduced(x.hi, kWideExpLimit<V>);
  const V lo = Select(Magnitude(x.hi) < kWideExpLimit<V>, x.lo, 0);
  return {ExpNearZero(reduced.RemainderPlus(lo)), reduced.n};
}

// For a whole x, the mantissa is 1.
template <FloatLanes V>
Scaled<V> WideExp2(V x) {
  x = WithinMagnitude(x, kWideExpLimit<V>);
  const V n = RintOfProduct(x, 1);
  const V r = x - n;
  return {Any(r != 0) ? Fma(r, fitted::Exp2Slope(r), 1) : 1, n};
}

}  // namespace lanewise::math
