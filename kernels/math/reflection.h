// What the reflection formulas of the gamma family share.
#pragma once

#include "kernels/math/fitted/gamma.h"

namespace lanewise::math {

// x minus the nearest integer, which is exact. It is 0 at the poles and NaN at infinity.
template <FloatLanes V>
V OffsetFromInteger(V x) {
  return x - Rint(x);
}

// sin(pi r) / pi for |r| <= 1/2.
template <FloatLanes V>
V SinPiOverPi(V r) {
  const V square = r * r;
  return Fma(r * square, fitted::SineSeries(square), r);
}

}  // namespace lanewise::math
