// The family of exponentials and logarithms, and the ops of two operands that are made of them.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/log.h"

namespace lanewise::math {

// max + log(1 + exp(min - max)). The exponential would magnify a rounding of the difference.
template <FloatLanes V>
V LogAddExp(V a, V b) {
  const auto ascending = a < b;
  const V larger = Select(ascending, b, a);
  const DoubleWord<V> gap = TwoSum(Select(ascending, a, b), -larger);
  // The difference of equal infinities is NaN.
  const auto reduced = LogArgument<V>::OfOnePlus(Select(a == b, 1, Exp(gap)));
  return larger + reduced.Log(Log1pMinusArgument(reduced.f));
}

template <FloatLanes V>
V XLogY(V x, V y) {
  return Select((x == 0) & !IsNan(y), 0, x * Log(y));
}

}  // namespace lanewise::math
