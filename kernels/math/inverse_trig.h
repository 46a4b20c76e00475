// The inverse circular functions. Each is a multiple of pi / 2 plus or minus a small angle.
#pragma once

#include "kernels/math/fitted/constants.h"
#include "kernels/math/fitted/inverse_trig.h"
#include "kernels/math/moderate.h"

namespace lanewise::math {

// quarters pi / 2 + s (1 + tail), for |s| up to about 1. A quarter turn is 1.5 and a small rest:
// the first sum is then exact, or no coarser than the result.
template <FloatLanes V>
V QuartersPlusAngle(V quarters, V s, V tail) {
  constexpr ScalarOf<V> kRest = (fitted::kPi<V> - 3 + fitted::kPiLo<V>) / 2;
  return Fma(quarters, 1.5, s) + Fma(s, tail, quarters * kRest);
}

// Up to |x| = 1/2, asin(x) = s (1 + tail) with s = x. Beyond, acos|x| = 2 asin(sqrt((1 - |x|) / 2))
// has that form, with the sign of x on s.
template <FloatLanes V>
struct SmallArc {
  explicit SmallArc(V x) : is_outer(Magnitude(x) > 0.5) {
    const V square = Select(is_outer, Fma(Magnitude(x), -0.5, 0.5), x * x);
    // Keeps the radicand from 0, and is too small to change any other.
    constexpr ScalarOf<V> kTiny = LimitsOf<V>::kEpsilon * LimitsOf<V>::kEpsilon;
    const V root = SqrtOfModerate(square + kTiny * kTiny);
    s = Select(is_outer, CopySign(Fma(root, 2, -2 * kTiny), x), x);
    tail = square * fitted::AsinTail(square);
  }

  MaskOf<V> is_outer;
  V s;
  V tail;
};

template <FloatLanes V>
V Asin(V x) {
  const SmallArc<V> arc(Magnitude(x));
  const V quarters = Select(arc.is_outer, V(1), 0);
  return CopySign(QuartersPlusAngle(quarters, Select(arc.is_outer, -arc.s, arc.s), arc.tail), x);
}

template <FloatLanes V>
V Acos(V x) {
  const SmallArc<V> arc(x);
  const V quarters = Select(arc.is_outer, Select(x < 0, V(2), 0), 1);
  return QuartersPlusAngle(quarters, Select(arc.is_outer, arc.s, -arc.s), arc.tail);
}

// quarters pi / 2 + atan(s), for |s| <= 1.
template <FloatLanes V>
V QuartersPlusAtan(V quarters, V s) {
  const V square = s * s;
  return QuartersPlusAngle(quarters, s, square * fitted::AtanTail(square));
}

template <FloatLanes V>
V Atan(V x) {
  const V a = Magnitude(x);
  const auto steep = a > 1;
  const V inverse = ReciprocalOfModerate(Min(0x1p100, a));
  return CopySign(QuartersPlusAtan(Select(steep, V(1), 0), Select(steep, -inverse, a)), x);
}

// Measures the angle from the nearest axis.
template <FloatLanes V>
V Atan2(V y, V x) {
  const V rise = Magnitude(y);
  const V run = Magnitude(x);
  const auto steep = rise > run;
  V slope = Select(steep, -run, rise) / Select(steep, rise, run);
  // Two zeros lie on the axis, and two infinities on the diagonal.
  if (Any(rise == run)) [[unlikely]] {
    slope = Select(rise == run, Select(run == 0, V(0), 1), slope);
  }
  const V quarters = Select(steep, 1, Select(SignBit(x), V(2), 0));
  return CopySign(QuartersPlusAtan(quarters, XorSign(slope, x)), y);
}

}  // namespace lanewise::math
