// A mantissa times a power of two, for the fast paths of exponentials and logarithms.
//
// Unlike in exponent.h, exponents are whole numbers held in floats: conversions to and from
// integers are slow on GPUs, and missing for 64 bits in AVX2.
#pragma once

#include "kernels/math/float.h"

namespace lanewise::math {

// Adding this to a number of magnitude under a third of it rounds that to a whole number, which
// the low bits of the sum then hold.
template <FloatLanes V>
inline constexpr ScalarOf<V> kRoundingShift = 1.5 / LimitsOf<V>::kEpsilon;

// The whole number nearest to a * b, in that range.
template <FloatLanes V, class Factor>
V RintOfProduct(V a, Factor b) {
  return Fma(a, b, kRoundingShift<V>) - kRoundingShift<V>;
}

// x, brought into [-limit, limit]. A NaN stays one.
template <FloatLanes V>
V WithinMagnitude(V x, ScalarOf<V> limit) {
  return Max(-limit, Min(limit, x));
}

// 2^(n + lift), where that is a normal number.
template <FloatLanes V>
V PowerOfTwo(V n, int lift = 0) {
  const V biased = n + (kRoundingShift<V> + LimitsOf<V>::kBias + lift);
  return FromBits(BitsOf(biased) << LimitsOf<V>::kFractionBits);
}

// mantissa * 2^exponent, which may be out of a float's range.
template <FloatLanes V>
struct Scaled {
  V mantissa;
  V exponent;
};

// Rounds once, for any finite exponent and a mantissa of 0 or within 2^+-60 (2^+-500 in float64);
// for any mantissa if 2^exponent is normal. So lanes that have an instruction for it give the same
// bits.
template <FloatLanes V>
V Rounded(Scaled<V> x) {
  constexpr int kLargest = LimitsOf<V>::kBias - 1;
  if (Any(Magnitude(x.exponent) > kLargest)) [[unlikely]] {
    const V last = WithinMagnitude(x.exponent, kLargest);
    return x.mantissa * PowerOfTwo(WithinMagnitude(x.exponent - last, kLargest)) * PowerOfTwo(last);
  }
  return x.mantissa * PowerOfTwo(x.exponent);
}

// A number that is subnormal, or a little less, is normal once it is lifted by so many bits.
inline constexpr int kLiftBits = 80;
inline constexpr double kUnlift = 0x1p-80;

// With one comparison: the bits of smaller numbers wrap around.
template <FloatLanes V>
MaskOf<V> IsPositiveNormal(V x) {
  const auto least = BitsOf(V(LimitsOf<V>::kMinNormal));
  return BitsOf(x) - least < LimitsOf<V>::kInfinityBits - least;
}

// A positive normal x with its mantissa in [low, 2 low), for a constant `low` in (1/2, 1].
template <FloatLanes V>
Scaled<V> SplitNormal(V x, ScalarOf<V> low) {
  using Bits = ScalarOf<UnsignedOf<V>>;
  constexpr int kFractionBits = LimitsOf<V>::kFractionBits;
  constexpr Bits kOne = Bits{LimitsOf<V>::kBias} << kFractionBits;
  const Bits low_bits = __builtin_bit_cast(Bits, low);
  const auto bits = BitsOf(x) + (kOne - low_bits);
  const V biased = FromBits((bits >> kFractionBits) | BitsOf(V(kRoundingShift<V>)));
  return {FromBits((bits & ((Bits{1} << kFractionBits) - 1)) + low_bits),
          biased - (kRoundingShift<V> + LimitsOf<V>::kBias)};
}

// The logarithm, to any base, of an x that is not both positive and finite.
template <FloatLanes V>
V LogOfSpecial(V x) {
  return Select(x == 0, -Infinity<V>(), Select(x > 0, x, Nan<V>()));
}

// Like SplitNormal, for any x. For 0 and infinity, the exponent is LogOfSpecial(x) and the mantissa
// is some number in its range. For NaN and below 0, at least one of the two is NaN.
template <FloatLanes V>
Scaled<V> SplitForLog(V x, ScalarOf<V> low) {
  const auto normal = IsPositiveNormal(x);
  if (Any(!normal)) [[unlikely]] {
    const V lifted = Select(normal, x, x * (1 / LimitsOf<V>::kEpsilon));
    const auto [mantissa, exponent] = SplitNormal(lifted, low);
    const V lowered = Select(normal, exponent, exponent - LimitsOf<V>::kFractionBits);
    return {mantissa, Select(IsPositiveNormal(lifted), lowered, LogOfSpecial(x))};
  }
  return SplitNormal(x, low);
}

}  // namespace lanewise::math
