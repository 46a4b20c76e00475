// Conversions between element types. Each rounds once. ops/casts.h says which pairs are direct.
#pragma once

#include "kernels/math/values.h"

namespace lanewise::math {

// Truncates and saturates; NaN gives 0.
template <IntegerScalar To, FloatLanes V>
Rebind<To, V> SaturatingCast(V x) {
  using T = ScalarOf<V>;
  constexpr T kLowest = static_cast<T>(Limits<To>::kLowest);
  // If T cannot hold the largest integer, this is the power of two just above it.
  constexpr T kMax = static_cast<T>(Limits<To>::kMax);
  // For NaN, Max gives its second operand.
  const V floored = kLowest == 0 ? Max(x, 0) : Select(IsNan(x), 0, Max(x, kLowest));
  if constexpr (sizeof(To) < sizeof(T)) {
    return Cast<To>(Min(floored, kMax));
  } else {
    return Select(x >= kMax, Limits<To>::kMax, Cast<To>(Select(x >= kMax, 0, floored)));
  }
}

// Clears the kCount lowest bits, and sets the one above them if any of them was set.
template <int kCount, IntegerLanes V>
V FoldLowBits(V x) {
  constexpr ScalarOf<V> kLowBits = (ScalarOf<V>{1} << kCount) - 1;
  return (x | ((x & kLowBits) + kLowBits)) & ~kLowBits;
}

// To float32, with the last of its digits set if anything was lost. Rounding that to a half type
// gives what rounding x would (Boldo and Melquiond's rounding to odd).
template <Lanes V>
Rebind<float, V> ToFloatRoundedToOdd(V x) {
  if constexpr (IntegerLanes<V>) {
    // Beyond 2^53 or 2^24, fold the bits that a float of that width may drop.
    using Float = Conditional<sizeof(ScalarOf<V>) == 8, double, float>;
    constexpr int kDropped = Limits<Float>::kBits - Limits<Float>::kFractionBits - 1;
    auto nearest = Cast<Float>(x);
    if (const auto large = Magnitude(nearest) >= 2 / Limits<Float>::kEpsilon; Any(large)) {
      nearest = Cast<Float>(Select(large, FoldLowBits<kDropped>(x), x));
    }
    return ToFloatRoundedToOdd(nearest);
  } else if constexpr (kIsDouble<V>) {
    // Two more than float16 has. Float32 holds so few down to where bfloat16 has only 0.
    constexpr int kKeptBits = 12;
    return Cast<float>(FromBits(FoldLowBits<LimitsOf<V>::kFractionBits - kKeptBits>(BitsOf(x))));
  } else {
    return x;
  }
}

// To the nearest, ties to even. The GPU's lane type overloads it.
template <FloatLanes V>
Rebind<uint16, V> ToBFloat16Bits(V x) {
  const auto bits = BitsOf(CanonicalIfNeeded(x));
  return Cast<uint16>((bits + ((bits >> 16) & 1) + 0x7FFF) >> 16);
}

template <HalfElement Format, FloatLanes V>
Half<Format, Rebind<uint16, V>> Narrow(V x) {
  if constexpr (kIsSame<Format, Float16>) {
    return {x.ToFloat16Bits()};
  } else {
    return {ToBFloat16Bits(x)};
  }
}

template <class Format, class Bits>
Rebind<float, Bits> Widen(Half<Format, Bits> x) {
  if constexpr (kIsSame<Format, Float16>) {
    return Rebind<float, Bits>::FromFloat16Bits(x.bits);
  } else {
    return FromBits(Cast<uint32>(x.bits) << 16);
  }
}

template <class To, Lanes V>
auto Convert(V x) {
  if constexpr (kIsSame<To, Bool>) {
    return x != 0;
  } else if constexpr (IsComplex<To>) {
    return Complex<V>{x, 0};
  } else if constexpr (HalfElement<To>) {
    return Narrow<To>(ToFloatRoundedToOdd(x));
  } else if constexpr (IntegerScalar<To> && FloatLanes<V>) {
    return SaturatingCast<To>(x);
  } else {
    return Cast<To>(x);
  }
}

template <class To, class Format, class Bits>
auto Convert(Half<Format, Bits> x) {
  static_assert(kIsSame<To, float>);
  return Widen(x);
}

// A real target other than bool takes the real part.
template <class To, class V>
auto Convert(Complex<V> z) {
  if constexpr (kIsSame<To, Bool>) {
    return (z.re != 0) | (z.im != 0);
  } else if constexpr (IsComplex<To>) {
    using Part = typename To::Part;
    return Complex<decltype(Convert<Part>(z.re))>{Convert<Part>(z.re), Convert<Part>(z.im)};
  } else {
    return z.re;
  }
}

}  // namespace lanewise::math
