// Activations that are made of straight pieces. A NaN stays one.
#pragma once

#include "kernels/math/values.h"

namespace lanewise::math {

template <Lanes V>
V Threshold(V x, V threshold, V value) {
  return Select(x <= threshold, value, x);
}

template <Lanes V>
V Relu(V x) {
  return Threshold(x, V(0), V(0));
}

template <Lanes V>
V Relu6(V x) {
  return Min(6, Relu(x));
}

template <FloatLanes V>
V LeakyRelu(V x, V slope) {
  return Select(x > 0, x, x * slope);
}

template <FloatLanes V>
V Prelu(V x, V weight) {
  return LeakyRelu(x, weight);
}

// In both precisions, 3 and 6 times the rounded sixth round to 1/2 and 1.
template <FloatLanes V>
V HardSigmoid(V x) {
  return Min(6, Max(0, x + 3)) * (1.0 / 6);
}

template <FloatLanes V>
V HardSwish(V x) {
  return Max(-3, x) * HardSigmoid(x);
}

template <FloatLanes V>
V HardShrink(V x, V lambda) {
  return Select(Magnitude(x) <= lambda, 0, x);
}

template <FloatLanes V>
auto SoftShrink(V x, V lambda) {
  return Checked{Select(Magnitude(x) <= lambda, 0, x - CopySign(lambda, x)), !(lambda >= 0)};
}

}  // namespace lanewise::math
