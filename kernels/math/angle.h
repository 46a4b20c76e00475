// Reduces an angle of any size to a multiple of pi / 2 and a remainder.
#pragma once

#include "kernels/math/double_word.h"
#include "kernels/math/fitted/constants.h"
#include "kernels/math/fitted/trig.h"
#include "kernels/math/scaled.h"

namespace lanewise::math {

// quadrant pi / 2 + remainder, modulo 2 pi. Only the quadrant's last two bits count. The remainder
// is at most about pi / 4; where it is tiny, its low word may be as large as its high word.
template <FloatLanes V>
struct ReducedAngle {
  UnsignedOf<V> quadrant;
  DoubleWord<V> remainder;
};

// Up to here three words of pi leave enough digits, also for the floats nearest to its multiples.
template <FloatLanes V>
inline constexpr ScalarOf<V> kModerateAngle = ByPrecision<V>(0x1p18, 0x1p40);

// Subtracts n pi / 2 word by word (Cody and Waite).
template <FloatLanes V>
ReducedAngle<V> ReduceModerateAngle(V x) {
  const V shifted = Fma(x, 2 * fitted::kInversePi<V>, kRoundingShift<V>);
  const V n = shifted - kRoundingShift<V>;
  const V head = Fma(n, -fitted::kPi<V> / 2, x);  // Exact.
  const V hi = head - n * (fitted::kPiLo<V> / 2);
  const V lo = Fma(n, -fitted::kPiLo<V> / 2, head - hi);
  return {BitsOf(shifted), {hi, Fma(n, -fitted::kPiLo2<V> / 2, lo)}};
}

// The upper word of the product of unsigned words.
template <IntegerLanes U>
U UpperProduct(U a, U b) {
  constexpr int kHalf = LimitsOf<U>::kBits / 2;
  constexpr auto kLower = LimitsOf<U>::kMax >> kHalf;
  const U first = (a >> kHalf) * (b & kLower) + (((a & kLower) * (b & kLower)) >> kHalf);
  const U second = (a & kLower) * (b >> kHalf) + (first & kLower);
  return (a >> kHalf) * (b >> kHalf) + (first >> kHalf) + (second >> kHalf);
}

// A fraction of a full turn, in fixed point.
template <IntegerLanes U>
struct Turns {
  U upper;
  U lower;
};

// The fractional part of x / (2 pi) for x >= kModerateAngle (Payne and Hanek). With x = m 2^e for
// a whole m, the first e bits of 1 / (2 pi) add whole turns, so only the next three words count.
template <FloatLanes V>
Turns<UnsignedOf<V>> TurnsOf(V x) {
  using L = LimitsOf<V>;
  using U = UnsignedOf<V>;
  constexpr auto kLeadingBit = ScalarOf<U>{1} << L::kFractionBits;
  const U m = (BitsOf(x) & (kLeadingBit - 1)) | kLeadingBit;
  const U start = (BitsOf(x) >> L::kFractionBits) + (L::kBits - L::kBias - L::kFractionBits);
  const auto index = BitCast<ScalarOf<SignedOf<V>>>(start >> ByPrecision<V>(5, 6));
  const U shift = start & (L::kBits - 1);
  const auto window = [&](int word) {
    const U next = fitted::TurnsPerRadian(index + (word + 1));
    return (fitted::TurnsPerRadian(index + word) << shift) | (next >> 1 >> (L::kBits - 1 - shift));
  };
  const U middle = window(1);
  const U carried = UpperProduct(m, window(2));
  const U lower = m * middle + carried;
  const U upper = m * window(0) + UpperProduct(m, middle);
  return {Select(lower < carried, upper + 1, upper), lower};
}

template <FloatLanes V>
ReducedAngle<V> ReduceHugeAngle(V x) {
  using L = LimitsOf<V>;
  using Unsigned = ScalarOf<UnsignedOf<V>>;
  using Signed = ScalarOf<SignedOf<V>>;
  constexpr int kDigits = L::kFractionBits + 1;
  constexpr int kSpare = L::kBits - kDigits;
  constexpr Unsigned kQuarterTurn = Unsigned{1} << (L::kBits - 2);
  const auto [upper, lower] = TurnsOf(x);
  const auto quadrant = (upper + kQuarterTurn / 2) >> (L::kBits - 2);

  // What is left, in quarter turns, as three pieces that floats hold exactly.
  const auto left = upper - (quadrant << (L::kBits - 2));
  const auto piece = [](auto bits) { return Cast<ScalarOf<V>>(BitCast<Signed>(bits)); };
  constexpr ScalarOf<V> kFirstUnit = 2 * L::kEpsilon;
  constexpr ScalarOf<V> kSecondUnit = kFirstUnit * L::kEpsilon / 2;
  constexpr ScalarOf<V> kThirdUnit = kSecondUnit / (1 << (2 * kSpare));
  const V first = piece(BitCast<Signed>(left) >> kSpare) * kFirstUnit;
  const V second = piece((left << kDigits >> kSpare) | (lower >> (2 * kSpare))) * kSecondUnit;
  const V third = piece(lower & ((1 << (2 * kSpare)) - 1)) * kThirdUnit;

  const DoubleWord<V> sum = FastTwoSum(first, second);
  const V nan_unless_finite = x * 0;
  const DoubleWord<V> quarters = {sum.hi + nan_unless_finite, sum.lo + third};
  return {quadrant, quarters * DoubleWord<V>{fitted::kPi<V> / 2, fitted::kPiLo<V> / 2}};
}

// For x >= 0. The remainder of infinity is NaN.
template <FloatLanes V>
ReducedAngle<V> ReduceAngle(V x) {
  const ReducedAngle<V> moderate = ReduceModerateAngle(x);
  const auto is_huge = x > kModerateAngle<V>;
  if (Any(is_huge)) [[unlikely]] {
    const ReducedAngle<V> huge = ReduceHugeAngle(x);
    return {Select(is_huge, huge.quadrant, moderate.quadrant),
            Select(is_huge, huge.remainder, moderate.remainder)};
  }
  return moderate;
}

}  // namespace lanewise::math
