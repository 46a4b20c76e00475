// What formulas take and give besides plain lanes, and how each dtype maps to those values.
//
//   dtype                 element type   value
//   integers, floats      the scalar     lanes
//   bool                  Bool           uint8 lanes of 0 or 1; a formula may also give a mask
//   float16, bfloat16     Float16, ...   Half, for ops that move bits; the others see float32
//   complex               Complex<part>  Complex of the part's value
#pragma once

#include "kernels/math/float.h"

namespace lanewise::math {

struct Bool {};

struct Float16 {
  static constexpr uint16 kInfinityBits = 0x7C00;
  static constexpr uint16 kNanBits = 0x7E00;
};

struct BFloat16 {
  static constexpr uint16 kInfinityBits = 0x7F80;
  static constexpr uint16 kNanBits = 0x7FC0;
};

template <class E>
concept HalfElement = kIsSame<E, Float16> || kIsSame<E, BFloat16>;

template <HalfElement Format, Lanes Bits>
struct Half {
  static constexpr uint16 kSignBit = 0x8000;

  Bits bits;
};

template <class V>
struct Complex {
  using Part = V;

  V re;
  V im;
};

template <class E>
concept IsComplex = requires { typename E::Part; };

// The result of a formula that can fail. A request fails if `faulty` is set in any of its lanes.
template <class Value, class Mask>
struct Checked {
  Value value;
  Mask faulty;
};
template <class Value, class Mask>
Checked(Value, Mask) -> Checked<Value, Mask>;

template <class E>
struct Storage {
  using Scalar = Conditional<kIsSame<E, Bool>, uint8, Conditional<HalfElement<E>, uint16, E>>;
  static constexpr int kScalars = 1;
};
template <class Part>
struct Storage<Complex<Part>> {
  using Scalar = typename Storage<Part>::Scalar;
  static constexpr int kScalars = 2;
};

// An element of type E is Storage<E>::kScalars of these in memory.
template <class E>
using StoredScalar = typename Storage<E>::Scalar;

// Makes a value of element type E, from lanes as they are in memory or from a formula's result.
template <class E, class Value>
auto AsElement(Value x) {
  if constexpr (kIsSame<E, Bool> && Lanes<Value>) {
    return Min(x, 1);
  } else if constexpr (kIsSame<E, Bool>) {
    return Select(x, Rebind<uint8, Value>(1), 0);
  } else if constexpr (HalfElement<E> && Lanes<Value>) {
    return Half<E, Value>{x};
  } else {
    return x;
  }
}

// Reads as many elements as V has lanes.
template <class E, Lanes V>
auto LoadElements(const StoredScalar<E>* in) {
  using Stored = Rebind<StoredScalar<E>, V>;
  if constexpr (IsComplex<E>) {
    Stored re;
    Stored im;
    Stored::LoadPairs(in, re, im);
    using Part = typename E::Part;
    return Complex<decltype(AsElement<Part>(re))>{AsElement<Part>(re), AsElement<Part>(im)};
  } else {
    return AsElement<E>(Stored::Load(in));
  }
}

template <Lanes V>
V StoredLanes(V x) {
  return x;
}
template <class Format, class Bits>
Bits StoredLanes(Half<Format, Bits> x) {
  return x.bits;
}

template <class Value, class Scalar>
void StoreElements(Value x, Scalar* out) {
  if constexpr (IsComplex<Value>) {
    decltype(StoredLanes(x.re))::StorePairs(StoredLanes(x.re), StoredLanes(x.im), out);
  } else {
    StoredLanes(x).Store(out);
  }
}

// x with every NaN replaced by the positive quiet NaN.
template <Lanes V>
V Canonical(V x) {
  if constexpr (FloatLanes<V>) {
    return Select(IsNan(x), Nan<V>(), x);
  } else {
    return x;
  }
}
template <class Format, class Bits>
Half<Format, Bits> Canonical(Half<Format, Bits> x) {
  return {Select((x.bits & 0x7FFF) > Format::kInfinityBits, Format::kNanBits, x.bits)};
}
template <class V>
Complex<V> Canonical(Complex<V> z) {
  return {Canonical(z.re), Canonical(z.im)};
}

// Whether a test shows that no lane is NaN. A single lane is quicker changed than tested.
template <class Value>
bool LacksNan(Value x) {
  if constexpr (requires { requires FloatLanes<decltype(x.re)>; }) {
    return !Any(EitherIsNan(x.re, x.im));
  } else if constexpr (FloatLanes<Value> && requires { x.HasNan(); }) {
    return !x.HasNan();
  } else {
    return false;
  }
}

// Canonical, for short formulas: one test of a vector's lanes is quicker than changing them.
template <class Value>
Value CanonicalIfNeeded(Value x) {
  if (LacksNan(x)) [[likely]]
    return x;
  return Canonical(x);
}

// A formula's value. Sets `fault` if it failed in any lane.
template <class Value>
Value Unchecked(Value x, bool& /*fault*/) {
  return x;
}
template <class Value, class Mask>
Value Unchecked(Checked<Value, Mask> x, bool& fault) {
  fault |= Any(x.faulty);
  return x.value;
}

template <class Mask, class Format, class Bits>
Half<Format, Bits> Select(Mask mask, Half<Format, Bits> a, Half<Format, Bits> b) {
  return {Select(mask, a.bits, b.bits)};
}
template <class Mask, class V>
Complex<V> Select(Mask mask, Complex<V> a, Complex<V> b) {
  return {Select(mask, a.re, b.re), Select(mask, a.im, b.im)};
}

}  // namespace lanewise::math
