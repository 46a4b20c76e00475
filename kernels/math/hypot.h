// The length of a vector of two parts.
#pragma once

#include "kernels/math/float.h"

namespace lanewise::math {

// sqrt(a^2 + b^2), on operands scaled by a power of two if the sum overflows or loses digits.
template <FloatLanes V>
V Hypot(V a, V b) {
  using L = LimitsOf<V>;
  const V sum = Fma(a, a, b * b);
  const auto ordinary = (sum >= L::kMinNormal / L::kEpsilon) & (sum <= L::kMax);
  if (Any(!ordinary)) [[unlikely]] {
    constexpr double kScale = ByPrecision<V>(0x1p90, 0x1p600);
    const V scale = Select(ordinary, 1, Select(sum < 1, V(kScale), 1 / kScale));
    const V unscale = Select(ordinary, 1, Select(sum < 1, V(1 / kScale), kScale));
    const V x = a * scale;
    const V y = b * scale;
    return Select(IsInf(a) | IsInf(b), Infinity<V>(), Sqrt(Fma(x, x, y * y)) * unscale);
  }
  return Sqrt(sum);
}

}  // namespace lanewise::math
