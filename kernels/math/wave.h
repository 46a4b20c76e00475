// The sine of a large angle plus a small one, for functions that oscillate. It takes the remainder
// modulo pi, so that one polynomial serves.
#pragma once

#include "kernels/math/angle.h"
#include "kernels/math/fitted/wave.h"

namespace lanewise::math {

// The whole number n nearest to an angle in half turns.
template <FloatLanes V>
struct HalfTurns {
  V Count() const { return shifted - kRoundingShift<V>; }

  // sin(n pi + r), for |r| up to a little over pi / 2.
  V Sin(V r) const {
    const V square = r * r;
    const V sin = Fma(square * r, fitted::WideSinTail(square), r);
    return XorSign(sin, FromBits(BitsOf(shifted) << (LimitsOf<V>::kBits - 1)));
  }

  V shifted;  // The angle plus kRoundingShift.
};

// sin(x + phase + offset pi), with an absolute error of a few roundings. The offset is a few
// quarters, |phase| < 1, and x is at most 2^18 in float32 and 2^47.5 in float64.
template <FloatLanes V>
V ModerateWave(V x, V phase, V offset) {
  const HalfTurns<V> turns = {Fma(x + phase, fitted::kInversePi<V>, offset) + kRoundingShift<V>};
  const V back = offset - turns.Count();
  return turns.Sin(Fma(back, fitted::kPi<V>, x) + Fma(back, fitted::kPiLo<V>, phase));
}

// The same for any x >= 0.
template <FloatLanes V>
V Wave(V x, V phase, V offset) {
  const auto huge = x > kModerateAngle<V>;
  if (Any(huge)) [[unlikely]] {
    const auto [quadrant, remainder] = ReduceHugeAngle(x);
    const V quarter_turns = FromBits(quadrant | BitsOf(V(kRoundingShift<V>))) - kRoundingShift<V>;
    x = Select(huge, remainder.hi, x);
    phase = Select(huge, phase + remainder.lo, phase);
    offset = Select(huge, Fma(quarter_turns, 0.5, offset), offset);
  }
  return ModerateWave(x, phase, offset);
}

}  // namespace lanewise::math
