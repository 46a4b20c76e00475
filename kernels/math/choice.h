// Choices between operands.
#pragma once

#include "kernels/math/arithmetic.h"

namespace lanewise::math {

template <IntegerLanes Condition, class Value>
Value Where(Condition condition, Value a, Value b) {
  return Select(condition != 0, a, b);
}

template <Lanes V>
V ClampBelow(V x, V low) {
  return Maximum(x, low);
}

template <Lanes V>
V ClampAbove(V x, V high) {
  return Minimum(x, high);
}

// Bounds that cross give `high`.
template <Lanes V>
V Clamp(V x, V low, V high) {
  return ClampAbove(ClampBelow(x, low), high);
}

template <Lanes V>
V Unclamped(V x) {
  return x;
}

}  // namespace lanewise::math
