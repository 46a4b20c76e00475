// Powers that are exact or rounded once, and the fused multiply-add.
#pragma once

#include "kernels/math/arithmetic.h"

namespace lanewise::math {

template <Lanes V>
V Square(V x) {
  return x * x;
}

template <IntegerLanes V>
Rebind<int64, V> SquareOfBool(V x) {
  return Cast<int64>(x);
}

template <FloatLanes V>
V Reciprocal(V x) {
  return 1 / x;
}

// With no other arithmetic to run beside the root, lanes may have a quicker way to the same bits.
template <FloatLanes V>
V SquareRoot(V x) {
  if constexpr (requires { x.SqrtAlone(); }) {
    return x.SqrtAlone();
  } else {
    return Sqrt(x);
  }
}

// pow gives +0 for -0, and +inf for -inf.
template <FloatLanes V>
V HalfPower(V x) {
  const V root = SquareRoot(x + 0);
  if (LacksNan(root)) [[likely]]
    return root;
  return Select(x == -Infinity<V>(), Infinity<V>(), root);
}

// By repeated squaring, for an exponent that is not negative.
template <IntegerLanes V>
V NaturalPower(V base, V exponent) {
  V power = Select((exponent & 1) == 0, 1, base);
  for (int bit = 1; bit < LimitsOf<V>::kBits && Any(exponent > 1); ++bit) {
    exponent = exponent >> 1;
    base = base * base;
    power = Select((exponent & 1) == 0, power, power * base);
  }
  return power;
}

// A negative power truncates to 0, unless the base is 1 or -1.
template <IntegerLanes V>
auto IntegerPower(V base, V exponent) {
  const auto inverse = exponent < 0;
  const V power = NaturalPower(base, Select(inverse, exponent & 1, exponent));
  return Checked{Select(inverse & (base != 1) & (base != -1), 0, power), inverse & (base == 0)};
}

template <Lanes V>
V MultiplyAdd(V a, V b, V c) {
  return AddScaled(c, b, a);
}

template <Lanes V>
V MultiplySubtract(V a, V b, V c) {
  return AddScaled(-c, b, a);
}

}  // namespace lanewise::math
