// The family of terms of entropies and likelihoods, in which 0 times the logarithm of 0 is 0.
#pragma once

#include "kernels/math/log.h"

namespace lanewise::math {

template <FloatLanes V>
V Entr(V x) {
  return Select(x <= 0, Select(x == 0, 0, -Infinity<V>()), -x * Log(x));
}

template <FloatLanes V>
V XLog1pY(V x, V y) {
  return Select((x == 0) & !IsNan(y), 0, x * Log1p(y));
}

}  // namespace lanewise::math
