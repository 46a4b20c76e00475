// The lane type of one value, for the GPU and for CPUs without SIMD. lanes.h has its contract.
#pragma once

#include "kernels/math/lanes.h"

namespace lanewise::math {

// `Hardware` has the primitives that C++ has no operator for, as static functions on scalars.
template <class T, class Hardware>
struct OneLane;

template <class Hardware>
struct OneMask {
  template <class T>
  using With = OneLane<T, Hardware>;

  bool Any() const { return set; }

  friend OneMask operator&(OneMask a, OneMask b) { return {a.set && b.set}; }
  friend OneMask operator|(OneMask a, OneMask b) { return {a.set || b.set}; }
  friend OneMask operator^(OneMask a, OneMask b) { return {a.set != b.set}; }
  friend OneMask operator!(OneMask a) { return {!a.set}; }

  bool set;
};

template <class T, class Hardware>
struct OneLane {
  using Scalar = T;
  using Mask = OneMask<Hardware>;
  template <class U>
  using With = OneLane<U, Hardware>;

  OneLane() = default;
  template <ConstantFor<T> S>
  OneLane(S constant) : value(static_cast<T>(constant)) {}  // NOLINT(google-explicit-constructor)

  static OneLane Load(const T* in) { return *in; }
  static void LoadPairs(const T* in, OneLane& first, OneLane& second) {
    first = in[0];
    second = in[1];
  }
  void Store(T* out) const { *out = value; }
  static void StorePairs(OneLane first, OneLane second, T* out) {
    out[0] = first.value;
    out[1] = second.value;
  }

  static OneLane Fma(OneLane a, OneLane b, OneLane c) {
    return Hardware::Fma(a.value, b.value, c.value);
  }
  static OneLane MultiplyHigh(OneLane a, OneLane b) {
    return static_cast<T>(ProductOf<T>{a.value} * b.value >> Limits<T>::kBits);
  }
  static OneLane Select(Mask mask, OneLane a, OneLane b) { return mask.set ? a.value : b.value; }
  static OneLane Min(OneLane a, OneLane b) { return Select(a < b, a, b); }
  static OneLane Max(OneLane a, OneLane b) { return Select(a > b, a, b); }
  template <int kSize, class Index>
  static OneLane Lookup(const T (&table)[kSize], Index index) {
    return table[index.value];
  }
  static void LookupPair(const Pair* table, With<uint64> index, OneLane& first, OneLane& second) {
    const Pair pair = table[index.value];
    first = pair.first;
    second = pair.second;
  }
  static OneLane FromFloat16Bits(With<uint16> bits) { return Hardware::Widen(bits.value); }

  T First() const { return value; }
  Mask IsNan() const { return {value != value}; }
  static Mask EitherIsNan(OneLane a, OneLane b) { return a.IsNan() | b.IsNan(); }
  OneLane Sqrt() const { return Hardware::Sqrt(value); }
  OneLane ReciprocalOfModerate() const { return Hardware::ReciprocalOfModerate(value); }
  OneLane Magnitude() const { return Hardware::Magnitude(value); }
  OneLane Floor() const { return Hardware::Floor(value); }
  OneLane Ceil() const { return Hardware::Ceil(value); }
  OneLane Trunc() const { return Hardware::Trunc(value); }
  OneLane Rint() const { return Hardware::Rint(value); }
  With<uint16> ToFloat16Bits() const { return Hardware::Narrow(value); }
  template <class U>
  With<U> Cast() const {
    return static_cast<U>(value);
  }
  template <class U>
  With<U> BitCast() const {
    return __builtin_bit_cast(U, value);
  }

  friend OneLane operator+(OneLane a, OneLane b) { return a.Wrapping() + b.Wrapping(); }
  friend OneLane operator-(OneLane a, OneLane b) { return a.Wrapping() - b.Wrapping(); }
  friend OneLane operator*(OneLane a, OneLane b) { return a.Wrapping() * b.Wrapping(); }
  friend OneLane operator/(OneLane a, OneLane b) { return a.value / b.value; }
  friend OneLane operator-(OneLane a) { return -a.Wrapping(); }

  friend OneLane operator&(OneLane a, OneLane b) { return a.value & b.value; }
  friend OneLane operator|(OneLane a, OneLane b) { return a.value | b.value; }
  friend OneLane operator^(OneLane a, OneLane b) { return a.value ^ b.value; }
  friend OneLane operator~(OneLane a) { return ~a.value; }
  friend OneLane operator<<(OneLane a, OneLane count) { return a.Wrapping() << count.value; }
  friend OneLane operator>>(OneLane a, OneLane count) { return a.value >> count.value; }

  friend Mask operator==(OneLane a, OneLane b) { return {a.value == b.value}; }
  friend Mask operator!=(OneLane a, OneLane b) { return {a.value != b.value}; }
  friend Mask operator<(OneLane a, OneLane b) { return {a.value < b.value}; }
  friend Mask operator<=(OneLane a, OneLane b) { return {a.value <= b.value}; }
  friend Mask operator>(OneLane a, OneLane b) { return {a.value > b.value}; }
  friend Mask operator>=(OneLane a, OneLane b) { return {a.value >= b.value}; }

  T value;

 private:
  // The value in a type whose overflow is defined.
  auto Wrapping() const {
    using Unsigned = Conditional<sizeof(T) == 8, uint64, uint32>;
    return static_cast<Conditional<FloatScalar<T>, T, Unsigned>>(value);
  }
};

}  // namespace lanewise::math
