// The lane type on Highway, for the target that this translation unit is compiled for.
// kernels/math/lanes.h has its contract.
//
// N lanes that do not fit one register are two halves. That lets a formula mix widths, and lets
// loops interleave registers to hide latency.
#pragma once

#include "hwy/highway.h"
#include "kernels/cpu/loop.h"
#include "kernels/cpu/loops/simd_masks.h"
#include "kernels/cpu/loops/simd_register.h"
#include "kernels/math/float.h"

namespace lanewise::cpu::LANEWISE_TARGET {

static_assert(HWY_TARGET == LANEWISE_HWY_TARGET, "the compiler flags select another target");
static_assert(HWY_NATIVE_FMA);

inline constexpr int kRegisterBytes = HWY_MAX_BYTES;

template <class T, int N>
struct Simd;

template <class Part>
struct Halves {
  Part low;
  Part high;
};

// Applies `function` to the operands' registers, one set at a time.
template <class Out, class Function, class... In>
HWY_INLINE Out Map(Function function, In... in) {
  Out out;
  if constexpr (Out::kSplit) {
    using Part = decltype(out.raw.low);
    out.raw = {Map<Part>(function, in.raw.low...), Map<Part>(function, in.raw.high...)};
  } else {
    out.raw = function(typename Out::Tag(), in.raw...);
  }
  return out;
}

// The body of a member that applies `expression` to each register; `d` is the result's tag.
#define LANEWISE_MAP1(Out, x, expression) \
  return Map<Out>([=]([[maybe_unused]] auto d, auto a) { return expression; }, x)
#define LANEWISE_MAP2(Out, expression) \
  return Map<Out>([]([[maybe_unused]] auto d, auto a, auto b) { return expression; }, x, y)

#define LANEWISE_COMPARE(op, call)                                        \
  LANEWISE_MAP2(Mask, CompareRegisters(                                   \
                          d, a, b, [](auto p, auto q) { return p op q; }, \
                          [](auto p, auto q) { return call; }))

template <int kBytes, int N>
struct SimdMask {
  template <class T>
  using With = Simd<T, N>;
  using Integer = math::SignedOfSize<kBytes>;
  using Half = SimdMask<kBytes, N / 2>;
  using Tag = hn::CappedTag<Integer, N>;
  static constexpr bool kSplit = kBytes * N > kRegisterBytes;

  SimdMask() = default;
  template <int kOtherBytes>
  explicit SimdMask(SimdMask<kOtherBytes, N> other) : SimdMask(other.template Resize<kBytes>()) {}

  template <int kTo>
  SimdMask<kTo, N> Resize() const {
    using Out = SimdMask<kTo, N>;
    Out out;
    if constexpr (kTo == kBytes) {
      out = *this;
    } else if constexpr (HWY_TARGET == HWY_AVX2 && kBytes >= 4 && kTo == 1 && kBytes * N == 128) {
      out.raw =
          JoinFourMasks<kBytes>(typename Out::Tag(), raw.low.raw.low.raw, raw.low.raw.high.raw,
                                raw.high.raw.low.raw, raw.high.raw.high.raw);
    } else if constexpr (Out::kSplit) {
      const Halves<Half> halves = Split();
      out.raw = {halves.low.template Resize<kTo>(), halves.high.template Resize<kTo>()};
    } else if constexpr (kSplit) {
      // Each half into a full register, then both into one.
      constexpr int kFilling = kRegisterBytes / N;
      SimdMask<kFilling, N> joined;
      joined.raw =
          JoinMasks(typename decltype(joined)::Tag(), raw.low.template Resize<2 * kFilling>().raw,
                    raw.high.template Resize<2 * kFilling>().raw);
      out = joined.template Resize<kTo>();
    } else {
      out.raw = ResizeMask(typename Out::Tag(), Tag(), raw);
    }
    return out;
  }

  Halves<Half> Split() const {
    if constexpr (kSplit) {
      return raw;
    } else {
      Halves<Half> halves;
      halves.low.raw = hn::LowerHalfOfMask(typename Half::Tag(), raw);
      halves.high.raw = hn::UpperHalfOfMask(typename Half::Tag(), raw);
      return halves;
    }
  }

  bool Any() const {
    if constexpr (kSplit) {
      return (raw.low | raw.high).Any();
    } else {
      return !hn::AllFalse(Tag(), raw);
    }
  }

  friend SimdMask operator&(SimdMask x, SimdMask y) { LANEWISE_MAP2(SimdMask, hn::And(a, b)); }
  friend SimdMask operator|(SimdMask x, SimdMask y) { LANEWISE_MAP2(SimdMask, hn::Or(a, b)); }
  friend SimdMask operator^(SimdMask x, SimdMask y) { LANEWISE_MAP2(SimdMask, hn::Xor(a, b)); }
  friend SimdMask operator!(SimdMask x) { LANEWISE_MAP1(SimdMask, x, hn::Not(a)); }

  mutable math::Conditional<kSplit, Halves<Half>, hn::Mask<Tag>> raw;
};

template <class T, int N>
struct Simd {
  using Scalar = T;
  using Mask = SimdMask<sizeof(T), N>;
  template <class U>
  using With = Simd<U, N>;
  using Half = Simd<T, N / 2>;
  using Tag = hn::CappedTag<T, N>;
  static constexpr bool kSplit = Mask::kSplit;

  Simd() = default;
  template <math::ConstantFor<T> S>
  Simd(S constant)  // NOLINT(google-explicit-constructor)
      : Simd(Map<Simd>([=](auto d) { return hn::Set(d, static_cast<T>(constant)); })) {}

  static Simd Load(const T* in) {
    if constexpr (kSplit) {
      return Join(Half::Load(in), Half::Load(in + N / 2));
    } else {
      return Wrap(hn::LoadU(Tag(), in));
    }
  }
  static void LoadPairs(const T* in, Simd& first, Simd& second) {
    if constexpr (kSplit) {
      Half::LoadPairs(in, first.raw.low, second.raw.low);
      Half::LoadPairs(in + N, first.raw.high, second.raw.high);
    } else {
      const auto low = hn::LoadU(Tag(), in);
      const auto high = hn::LoadU(Tag(), in + N);
      first.raw = hn::ConcatEven(Tag(), high, low);
      second.raw = hn::ConcatOdd(Tag(), high, low);
    }
  }
  void Store(T* out) const {
    if constexpr (kSplit) {
      raw.low.Store(out);
      raw.high.Store(out + N / 2);
    } else {
      hn::StoreU(raw, Tag(), out);
    }
  }
  static void StorePairs(Simd first, Simd second, T* out) {
    if constexpr (kSplit) {
      Half::StorePairs(first.raw.low, second.raw.low, out);
      Half::StorePairs(first.raw.high, second.raw.high, out + N);
    } else {
      hn::StoreU(hn::InterleaveWholeLower(Tag(), first.raw, second.raw), Tag(), out);
      hn::StoreU(hn::InterleaveWholeUpper(Tag(), first.raw, second.raw), Tag(), out + N);
    }
  }

  static Simd Fma(Simd x, Simd y, Simd z) {
    return Map<Simd>([](auto, auto a, auto b, auto c) { return hn::MulAdd(a, b, c); }, x, y, z);
  }
  static Simd MultiplyHigh(Simd x, Simd y) { LANEWISE_MAP2(Simd, hn::MulHigh(a, b)); }
  static Simd Select(Mask mask, Simd x, Simd y) {
    return Map<Simd>(
        [](auto d, auto m, auto a, auto b) { return hn::IfThenElse(hn::RebindMask(d, m), a, b); },
        mask, x, y);
  }
  // Only x86's instructions treat NaN and zeros as the contract does.
  static constexpr bool kNativeMinMax = HWY_ARCH_X86 || math::IntegerScalar<T>;
  static Simd Min(Simd x, Simd y) {
    if constexpr (!kNativeMinMax) return Select(x < y, x, y);
    LANEWISE_MAP2(Simd, hn::Min(a, b));
  }
  static Simd Max(Simd x, Simd y) {
    if constexpr (!kNativeMinMax) return Select(x > y, x, y);
    LANEWISE_MAP2(Simd, hn::Max(a, b));
  }
  template <int kSize, class Index>
  static Simd Lookup(const T (&table)[kSize], Index index) {
    const T* entries = table;
    LANEWISE_MAP1(Simd, index, LookupInRegister<kSize>(d, entries, a));
  }
  static void LookupPair(const math::Pair* table, With<math::uint64> index, Simd& first,
                         Simd& second) {
    if constexpr (kSplit) {
      Half::LookupPair(table, index.raw.low, first.raw.low, second.raw.low);
      Half::LookupPair(table, index.raw.high, first.raw.high, second.raw.high);
    } else {
      const auto even = GatherBlocks<0>(Tag(), table, index.raw);
      const auto odd = GatherBlocks<1>(Tag(), table, index.raw);
      first.raw = hn::InterleaveLower(Tag(), even, odd);
      second.raw = hn::InterleaveUpper(Tag(), even, odd);
    }
  }
  static Simd FromFloat16Bits(With<math::uint16> bits) {
    return bits.template Resize<T>([](auto d, auto a) {
      return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, decltype(d)>(), a));
    });
  }

  T First() const {
    if constexpr (kSplit) {
      return raw.low.First();
    } else {
      return hn::GetLane(raw);
    }
  }
  Mask IsNan() const { LANEWISE_MAP1(Mask, *this, hn::RebindMask(d, hn::IsNaN(a))); }
  static Mask EitherIsNan(Simd x, Simd y) {
    LANEWISE_MAP2(Mask, hn::RebindMask(d, hn::IsEitherNaN(a, b)));
  }
  bool HasNan() const {
    if constexpr (kSplit) {
      return Half::EitherIsNan(raw.low, raw.high).Any();
    } else {
      return IsNan().Any();
    }
  }
  Simd Sqrt() const { LANEWISE_MAP1(Simd, *this, hn::Sqrt(a)); }
  Simd SqrtAlone() const { LANEWISE_MAP1(Simd, *this, SqrtByEstimate(d, a)); }
  Simd ReciprocalOfModerate() const { return 1 / *this; }
  Simd Magnitude() const { LANEWISE_MAP1(Simd, *this, hn::Abs(a)); }
  Simd Floor() const { LANEWISE_MAP1(Simd, *this, hn::Floor(a)); }
  Simd Ceil() const { LANEWISE_MAP1(Simd, *this, hn::Ceil(a)); }
  Simd Trunc() const { LANEWISE_MAP1(Simd, *this, hn::Trunc(a)); }
  Simd Rint() const { LANEWISE_MAP1(Simd, *this, hn::Round(a)); }
  With<math::uint16> ToFloat16Bits() const {
    return Resize<math::uint16>([](auto d, auto a) {
      return hn::BitCast(d, hn::DemoteTo(hn::Rebind<hwy::float16_t, decltype(d)>(), a));
    });
  }
  template <class U>
  With<U> Cast() const {
    if constexpr (math::FloatScalar<T> != math::FloatScalar<U> &&
                  (sizeof(T) < 4 || sizeof(U) < 4)) {
      return Cast<math::int32>().template Cast<U>();
    } else if constexpr (math::IntegerScalar<T> && math::IntegerScalar<U> &&
                         sizeof(T) == 2 * sizeof(U) && kSplit) {
      if constexpr (With<U>::kSplit) {
        return With<U>::Join(raw.low.template Cast<U>(), raw.high.template Cast<U>());
      } else {
        return With<U>::Wrap(LowHalvesOfLanes(typename With<U>::Tag(), raw.low.raw, raw.high.raw));
      }
    } else if constexpr (math::IntegerScalar<T> && math::IntegerScalar<U> &&
                         sizeof(T) > sizeof(U) && kSplit) {
      return Cast<math::UnsignedOfSize<sizeof(T) / 2>>().template Cast<U>();
    } else {
      return Resize<U>([](auto d, auto a) { return CastRegister(d, a); });
    }
  }
  template <class U>
  With<U> BitCast() const {
    LANEWISE_MAP1(With<U>, *this, hn::BitCast(d, a));
  }

  friend Simd operator+(Simd x, Simd y) { LANEWISE_MAP2(Simd, hn::Add(a, b)); }
  friend Simd operator-(Simd x, Simd y) { LANEWISE_MAP2(Simd, hn::Sub(a, b)); }
  friend Simd operator*(Simd x, Simd y) { LANEWISE_MAP2(Simd, MultiplyRegisters(d, a, b)); }
  friend Simd operator/(Simd x, Simd y) { LANEWISE_MAP2(Simd, DivideRegisters(d, a, b)); }
  friend Simd operator-(Simd x) {
    if constexpr (math::FloatScalar<T>) {
      // As arithmetic, which the compiler folds into a neighbouring fma.
      return Simd(-0.0) - x;
    } else {
      return Simd(0) - x;
    }
  }

  friend Simd operator&(Simd x, Simd y) { LANEWISE_MAP2(Simd, hn::And(a, b)); }
  friend Simd operator|(Simd x, Simd y) { LANEWISE_MAP2(Simd, hn::Or(a, b)); }
  friend Simd operator^(Simd x, Simd y) { LANEWISE_MAP2(Simd, hn::Xor(a, b)); }
  friend Simd operator~(Simd x) { LANEWISE_MAP1(Simd, x, hn::Not(a)); }
  friend Simd operator<<(Simd x, Simd y) { LANEWISE_MAP2(Simd, ShiftRegister<true>(d, a, b)); }
  friend Simd operator>>(Simd x, Simd y) { LANEWISE_MAP2(Simd, ShiftRegister<false>(d, a, b)); }
  friend Simd operator<<(Simd x, int count) { LANEWISE_MAP1(Simd, x, hn::ShiftLeftSame(a, count)); }
  friend Simd operator>>(Simd x, int count) {
    LANEWISE_MAP1(Simd, x, hn::ShiftRightSame(a, count));
  }

  friend Mask operator==(Simd x, Simd y) { LANEWISE_COMPARE(==, hn::Eq(p, q)); }
  friend Mask operator!=(Simd x, Simd y) {
    // Highway's Ne is false for NaN on x86.
    LANEWISE_COMPARE(!=, math::FloatScalar<T> ? hn::Not(hn::Eq(p, q)) : hn::Ne(p, q));
  }
  friend Mask operator<(Simd x, Simd y) { LANEWISE_COMPARE(<, hn::Lt(p, q)); }
  friend Mask operator<=(Simd x, Simd y) { LANEWISE_COMPARE(<=, hn::Le(p, q)); }
  friend Mask operator>(Simd x, Simd y) { return y < x; }
  friend Mask operator>=(Simd x, Simd y) { return y <= x; }

  static Simd Wrap(hn::Vec<Tag> vector) {
    Simd out;
    out.raw = vector;
    return out;
  }

  static Simd Join(Half low, Half high) {
    Simd out;
    if constexpr (kSplit) {
      out.raw = {low, high};
    } else {
      out.raw = hn::Combine(Tag(), high.raw, low.raw);
    }
    return out;
  }

  Halves<Half> Split() const {
    if constexpr (kSplit) {
      return raw;
    } else {
      const typename Half::Tag half;
      return {Half::Wrap(hn::LowerHalf(half, raw)), Half::Wrap(hn::UpperHalf(half, raw))};
    }
  }

  // Like Map, for a `function` whose result may have another width.
  template <class U, class Function>
  With<U> Resize(Function function) const {
    if constexpr (kSplit || With<U>::kSplit) {
      const Halves<Half> halves = Split();
      return With<U>::Join(halves.low.template Resize<U>(function),
                           halves.high.template Resize<U>(function));
    } else {
      return With<U>::Wrap(function(typename With<U>::Tag(), raw));
    }
  }

  // Without a mutable member, GCC keeps const locals of these types on the stack across branches.
  mutable math::Conditional<kSplit, Halves<Half>, hn::Vec<Tag>> raw;
};

#undef LANEWISE_MAP1
#undef LANEWISE_MAP2
#undef LANEWISE_COMPARE

// Overloads that of kernels/math/float.h: of several registers, one test serves all.
template <class T, int N>
  requires Simd<T, N>::kSplit
bool AnySignBit(Simd<T, N> x) {
  using math::AnySignBit;
  return AnySignBit(math::FromBits(math::BitsOf(x.raw.low) | math::BitsOf(x.raw.high)));
}

// Turns two registers of pairs into the pairs' first and second members. They end up in another
// order than LoadPairs gives, which spares the shuffles across a register.
template <class T, int N>
void Unzip(Simd<T, N>& a, Simd<T, N>& b) {
  const auto x = a.raw;
  a.raw = AlternateLanes<0>(x, b.raw);
  b.raw = AlternateLanes<1>(x, b.raw);
}

// The inverse of Unzip.
template <class T, int N>
void Zip(Simd<T, N>& a, Simd<T, N>& b) {
  const typename Simd<T, N>::Tag d;
  const auto x = a.raw;
  a.raw = hn::InterleaveLower(d, x, b.raw);
  b.raw = hn::InterleaveUpper(d, x, b.raw);
}

// A loop over elements of up to kBytes takes two registers of them at a time.
template <size_t kBytes>
inline constexpr size_t kLoopWidth = HWY_MIN(2 * kRegisterBytes / kBytes, kMaxLanes);

template <size_t kBytes>
using LoopLanes = Simd<math::uint8, kLoopWidth<kBytes>>;

}  // namespace lanewise::cpu::LANEWISE_TARGET
