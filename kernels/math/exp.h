// Exponentials. Each writes x as n log(2) + r with |r| <= log(2) / 2 (Cody and Waite), takes a
// polynomial in r, and scales it by 2^n.
#pragma once

#include "kernels/math/double_word.h"
#include "kernels/math/fitted/constants.h"
#include "kernels/math/fitted/exp.h"
#include "kernels/math/scaled.h"

namespace lanewise::math {

// Arguments are cut off here, at twice the size at which exp overflows.
template <FloatLanes V>
inline constexpr ScalarOf<V> kExpLimit = ByPrecision<V>(177, 1419);

// So many halvings make a number negligible beside 1, in either precision.
inline constexpr int kNegligibleBits = 64;

// x = n log(2) + head + tail. The head is exact, and the tail is small.
template <FloatLanes V>
struct ExpArgument {
  explicit ExpArgument(V x, ScalarOf<V> limit = kExpLimit<V>) { Reduce(WithinMagnitude(x, limit)); }

  // For an x within the limit.
  static ExpArgument OfModerate(V x) {
    ExpArgument reduced;
    reduced.Reduce(x);
    return reduced;
  }

  V Tail() const { return n * -fitted::kShortLn2Lo<V>; }
  V Remainder() const { return Fma(n, -fitted::kShortLn2Lo<V>, head); }
  V RemainderPlus(V lo) const { return head + Fma(n, -fitted::kShortLn2Lo<V>, lo); }

  V n;
  V head;

 private:
  ExpArgument() = default;

  void Reduce(V x) {
    n = RintOfProduct(x, fitted::kLog2E<V>);
    head = Fma(n, -fitted::kShortLn2<V>, x);
  }
};

template <FloatLanes V>
V ExpNearZero(V r) {
  return Horner(r, 1, 1, fitted::ExpTail(r));
}

// exp(x) with a mantissa in [0.7, 1.42], for a caller that multiplies before the result may
// overflow or underflow.
template <FloatLanes V>
Scaled<V> ExpScaled(V x) {
  const ExpArgument<V> reduced(x);
  return {ExpNearZero(reduced.Remainder()), reduced.n};
}

// The same, for an x within the limit.
template <FloatLanes V>
Scaled<V> ExpOfModerate(V x) {
  const auto reduced = ExpArgument<V>::OfModerate(x);
  return {ExpNearZero(reduced.Remainder()), reduced.n};
}

template <FloatLanes V>
Scaled<V> ExpOfModerate(DoubleWord<V> x) {
  const auto reduced = ExpArgument<V>::OfModerate(x.hi);
  return {ExpNearZero(reduced.RemainderPlus(x.lo)), reduced.n};
}

// x.lo is ignored where x.hi is beyond the limit, so it may be NaN there.
template <FloatLanes V>
Scaled<V> ExpScaled(DoubleWord<V> x) {
  const ExpArgument<V> reduced(x.hi);
  const V lo = Select(Magnitude(x.hi) < kExpLimit<V>, x.lo, 0);
  return {ExpNearZero(reduced.RemainderPlus(lo)), reduced.n};
}

template <FloatLanes V>
V Exp(V x) {
  return Rounded(ExpScaled(x));
}

template <FloatLanes V>
V Exp(DoubleWord<V> x) {
  return Rounded(ExpScaled(x));
}

template <FloatLanes V>
V Exp2(V x) {
  x = WithinMagnitude(x, kExpLimit<V>);
  const V n = (x + kRoundingShift<V>)-kRoundingShift<V>;
  const V r = x - n;
  return Rounded(Scaled<V>{Fma(r, fitted::Exp2Slope(r), 1), n});
}

// 2^n (1 - 2^-n + r + r^2 P(r)). Where the leading terms cancel, their sum is exact.
template <FloatLanes V>
V Expm1(V x) {
  const auto reduced = ExpArgument<V>::OfModerate(Max(-kNegligibleBits, Min(kExpLimit<V>, x)));
  const V r = reduced.Remainder();
  const V leading = (1 - PowerOfTwo(-Min(reduced.n, kNegligibleBits))) + reduced.head;
  const V mantissa = leading + Fma(r * r, fitted::ExpTail(r), reduced.Tail());
  return CopySign(Rounded(Scaled<V>{mantissa, reduced.n}), x);
}

// 1 / (1 + exp(-x)), from an exponential that cannot overflow.
template <FloatLanes V>
V Sigmoid(V x) {
  const V small = Exp(-Magnitude(x));
  return Select(x < 0, small, 1) / (1 + small);
}

}  // namespace lanewise::math
