// Signs, and other ops on the bits of a float. Those see the half types as they are stored.
#pragma once

#include "kernels/math/values.h"

namespace lanewise::math {

// A float of any width as its bits.
template <class Value>
struct Encoding : LimitsOf<Value> {
  static auto Of(Value x) { return BitsOf(x); }
  static Value From(UnsignedOf<Value> bits) { return FromBits(bits); }
};
template <class Format, class Bits>
struct Encoding<Half<Format, Bits>> : Format {
  static constexpr uint16 kSignBit = Half<Format, Bits>::kSignBit;
  static Bits Of(Half<Format, Bits> x) { return x.bits; }
  static Half<Format, Bits> From(Bits bits) { return {bits}; }
};

template <class Value>
auto SignField(Value x) {
  return Encoding<Value>::Of(x) & Encoding<Value>::kSignBit;
}

template <class Value>
auto MagnitudeField(Value x) {
  return Encoding<Value>::Of(x) & (Encoding<Value>::kSignBit - 1);
}

template <class Value>
Value Identity(Value x) {
  return x;
}

// The lowest signed integer wraps to itself.
template <class Value>
Value Absolute(Value x) {
  if constexpr (!IntegerLanes<Value>) {
    return Encoding<Value>::From(MagnitudeField(x));
  } else if constexpr (LimitsOf<Value>::kSigned) {
    return Max(x, -x);
  } else {
    return x;
  }
}

template <Lanes V>
V Signum(V x) {
  if constexpr (FloatLanes<V>) {
    return Select(Magnitude(x) > 0, CopySign(V(1), x), Magnitude(x));
  } else if constexpr (LimitsOf<V>::kSigned) {
    return Max(Min(x, 1), -1);
  } else {
    return Min(x, 1);
  }
}

template <class Value>
auto HasSignBit(Value x) {
  if constexpr (!IntegerLanes<Value>) {
    return SignField(x) != 0;
  } else if constexpr (LimitsOf<Value>::kSigned) {
    return x < 0;
  } else {
    return Rebind<uint8, Value>(0);
  }
}

template <class Value>
Value WithSignOf(Value x, Value sign) {
  return Encoding<Value>::From(MagnitudeField(x) | SignField(sign));
}

// Floats of one sign are ordered as their bits are.
template <class Value>
Value NextAfter(Value x, Value goal) {
  using E = Encoding<Value>;
  const auto bits = E::Of(x);
  const auto size = MagnitudeField(x);
  const auto goal_size = MagnitudeField(goal);
  const auto outwards = (SignField(x) == SignField(goal)) & (goal_size > size);
  const auto stepped = Select(bits == E::Of(goal), bits, Select(outwards, bits + 1, bits - 1));
  const auto next = Select(size == 0, SignField(goal) | Min(goal_size, 1), stepped);
  return E::From(Select(Max(size, goal_size) > E::kInfinityBits, E::kNanBits, next));
}

}  // namespace lanewise::math
