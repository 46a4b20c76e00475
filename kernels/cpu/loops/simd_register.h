// The primitives on one register for which Highway has several calls to choose from.
#pragma once

#include "hwy/highway.h"

namespace lanewise::cpu::LANEWISE_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

template <class D, class V>
HWY_INLINE hn::Vec<D> CastIntegers(D to, V x) {
  using From = hn::TFromV<V>;
  using To = hn::TFromD<D>;
  if constexpr (sizeof(To) == sizeof(From)) {
    return hn::BitCast(to, x);
  } else if constexpr (sizeof(To) < sizeof(From)) {
    const auto bits = hn::BitCast(hn::RebindToUnsigned<hn::DFromV<V>>(), x);
    return hn::BitCast(to, hn::TruncateTo(hn::RebindToUnsigned<D>(), bits));
  } else if constexpr (hwy::IsSigned<From>()) {
    return hn::BitCast(to, hn::PromoteTo(hn::RebindToSigned<D>(), x));
  } else {
    return hn::BitCast(to, hn::PromoteTo(hn::RebindToUnsigned<D>(), x));
  }
}

// Truncates the integers of two full registers into one.
template <class D, class V>
HWY_INLINE hn::Vec<D> LowHalvesOfLanes(D to, V low, V high) {
  const hn::RebindToUnsigned<hn::DFromV<V>> from;
  return hn::BitCast(to, hn::OrderedTruncate2To(hn::RebindToUnsigned<D>(), hn::BitCast(from, low),
                                                hn::BitCast(from, high)));
}

// From 64-bit integers to float32.
template <class D, class V>
HWY_INLINE hn::Vec<D> RoundIntegers(D to, V x) {
  if constexpr (HWY_TARGET == HWY_AVX2) {
    // AVX2 has no such conversion. Most integers fit the fraction of 2^52, and so are exact in
    // float64, which is much quicker than Highway's way for all of them.
    const hn::Rebind<uint64_t, D> bits;
    const hn::Rebind<double, D> doubles;
    constexpr uint64_t kBias = hwy::IsSigned<hn::TFromV<V>>() ? uint64_t{1} << 51 : 0;
    const auto biased = hn::Add(hn::BitCast(bits, x), hn::Set(bits, kBias));
    if (hn::AllTrue(bits, hn::Eq(hn::ShiftRight<52>(biased), hn::Zero(bits)))) [[likely]] {
      const auto shifted = hn::Or(hn::BitCast(doubles, biased), hn::Set(doubles, 0x1p52));
      return hn::DemoteTo(to, hn::Sub(shifted, hn::Set(doubles, 0x1p52 + kBias)));
    }
  }
  return hn::DemoteTo(to, x);
}

// Converts between integers, or between types of at least four bytes.
template <class D, class V>
HWY_INLINE hn::Vec<D> CastRegister(D to, V x) {
  using From = hn::TFromV<V>;
  using To = hn::TFromD<D>;
  if constexpr (hwy::IsSame<From, To>()) {
    return x;
  } else if constexpr (!hwy::IsFloat<From>() && !hwy::IsFloat<To>()) {
    return CastIntegers(to, x);
  } else if constexpr (!hwy::IsFloat<From>() && sizeof(To) < sizeof(From)) {
    return RoundIntegers(to, x);
  } else if constexpr (hwy::IsFloat<To>()) {
    if constexpr (sizeof(To) == sizeof(From)) return hn::ConvertTo(to, x);
    if constexpr (sizeof(To) < sizeof(From)) return hn::DemoteTo(to, x);
    if constexpr (sizeof(To) > sizeof(From)) return hn::PromoteTo(to, x);
  } else {
    if constexpr (sizeof(To) == sizeof(From)) return hn::ConvertInRangeTo(to, x);
    if constexpr (sizeof(To) < sizeof(From)) return hn::DemoteInRangeTo(to, x);
    if constexpr (sizeof(To) > sizeof(From)) return hn::PromoteInRangeTo(to, x);
  }
}

// Whether masks are bits in registers of their own, rather than vectors.
inline constexpr bool kMasksAreBits = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;

template <class To, class From>
HWY_INLINE hn::Mask<To> ResizeMask(To to, From from, hn::Mask<From> mask) {
  if constexpr (sizeof(hn::TFromD<To>) > sizeof(hn::TFromD<From>)) {
    return hn::PromoteMaskTo(to, from, mask);
  } else if constexpr (kMasksAreBits) {
    return hn::DemoteMaskTo(to, from, mask);
  } else {
    return hn::MaskFromVec(CastIntegers(to, hn::VecFromMask(from, mask)));
  }
}

// The masks of two full registers as one, for lanes of half the width.
template <class D, class Mask>
HWY_INLINE hn::Mask<D> JoinMasks(D to, Mask low, Mask high) {
  const hn::RepartitionToWide<D> from;
  if constexpr (kMasksAreBits) {
    return hn::OrderedDemote2MasksTo(to, from, low, high);
  } else {
    // All bytes of a lane are the same, so the quickest narrowing serves every width.
    const hn::Repartition<int16_t, D> words;
    const auto bytes = hn::OrderedDemote2To(hn::Repartition<int8_t, D>(),
                                            hn::BitCast(words, hn::VecFromMask(from, low)),
                                            hn::BitCast(words, hn::VecFromMask(from, high)));
    return hn::MaskFromVec(hn::BitCast(to, bytes));
  }
}

// AVX2's masks of four registers of 64-bit lanes, as one of bytes. Its halves are packed apart and
// put in order only at the end, since shuffles across them are slow.
template <class D, class Mask>
HWY_INLINE hn::Mask<D> JoinFourMasks(D to, Mask a, Mask b, Mask c, Mask e) {
  const hn::ScalableTag<int16_t> words;
  const auto pack = [&](auto x, auto y) {
    return hn::ReorderDemote2To(hn::ScalableTag<int8_t>(), hn::BitCast(words, x),
                                hn::BitCast(words, y));
  };
  const auto lanes = [](Mask mask) { return hn::VecFromMask(hn::ScalableTag<int64_t>(), mask); };
  const auto all = hn::BitCast(words, pack(pack(lanes(a), lanes(b)), pack(lanes(c), lanes(e))));
  // Each 32 bits of a half now have two neighbours.
  const hn::Repartition<int32_t, D> pairs;
  const auto low = hn::BitCast(pairs, hn::LowerHalf(all));
  const auto high = hn::BitCast(pairs, hn::UpperHalf(hn::Half<decltype(words)>(), all));
  const hn::Repartition<int16_t, D> half;
  return hn::MaskFromVec(
      hn::OrderedDemote2To(to, hn::BitCast(half, hn::InterleaveLower(pairs, low, high)),
                           hn::BitCast(half, hn::InterleaveUpper(pairs, low, high))));
}

template <class D, class V>
HWY_INLINE V MultiplyRegisters(D d, V a, V b) {
  if constexpr (HWY_ARCH_X86 && sizeof(hn::TFromD<D>) == 1 && hn::MaxLanes(D()) > 1) {
    // x86 cannot multiply bytes. Even and odd ones in words need none of Highway's shuffles.
    const hn::Repartition<uint16_t, D> words;
    const auto x = hn::BitCast(words, a);
    const auto y = hn::BitCast(words, b);
    const auto low_bytes = hn::Set(words, 0xFF);
    const auto odd = hn::Mul(hn::ShiftRight<8>(x), hn::AndNot(low_bytes, y));
    return hn::BitCast(d, hn::OrAnd(odd, hn::Mul(x, y), low_bytes));
  } else {
    return hn::Mul(a, b);
  }
}

// Each lane by its own count, which is less than its bits.
template <bool kLeft, class D, class V>
HWY_INLINE V ShiftRegister(D d, V x, V counts) {
  constexpr int kBits = 8 * sizeof(hn::TFromD<D>);
  if constexpr (HWY_TARGET == HWY_AVX2 && kBits < 32 && hn::MaxLanes(D()) > 1) {
    // AVX2 cannot shift these. Even and odd ones in wider lanes need none of Highway's shuffles.
    const hn::RepartitionToWide<D> wide;
    const auto pairs = hn::BitCast(wide, x);
    const auto low_half = hn::Set(wide, (1 << kBits) - 1);
    const auto even_counts = hn::And(hn::BitCast(wide, counts), low_half);
    const auto odd_counts = hn::ShiftRight<kBits>(hn::BitCast(wide, counts));
    const auto odd =
        ShiftRegister<kLeft>(wide, kLeft ? hn::AndNot(low_half, pairs) : pairs, odd_counts);
    const auto even =
        ShiftRegister<kLeft>(wide, kLeft ? pairs : hn::ShiftLeft<kBits>(pairs), even_counts);
    return hn::OddEven(hn::BitCast(d, odd),
                       hn::BitCast(d, kLeft ? even : hn::ShiftRight<kBits>(even)));
  } else if constexpr (kLeft) {
    return hn::Shl(x, counts);
  } else {
    return hn::Shr(x, counts);
  }
}

template <class D, class V>
HWY_INLINE V DivideRegisters(D d, V a, V b) {
  using T = hn::TFromD<D>;
  if constexpr (!hwy::IsFloat<T>() && sizeof(T) == 8 && HWY_MAX_BYTES < 64) {
    // Highway's steps in float64 pay only with the conversions of AVX-512.
    const hn::RebindToUnsigned<D> bits;
    if (hn::AllTrue(bits,
                    hn::Eq(hn::ShiftRight<52>(hn::BitCast(bits, hn::Or(a, b))), hn::Zero(bits)))) {
      // These fit the fraction of 2^52, and their rounded quotient has the right floor.
      const hn::RebindToFloat<D> floats;
      const auto shift = hn::Set(floats, 0x1p52);
      const auto as_float = [&](V x) {
        return hn::Sub(hn::Or(hn::BitCast(floats, x), shift), shift);
      };
      const auto quotient = hn::Floor(hn::Div(as_float(a), as_float(b)));
      return hn::BitCast(d, hn::Xor(hn::Add(quotient, shift), shift));
    }
    T dividends[hn::MaxLanes(D())];
    T divisors[hn::MaxLanes(D())];
    hn::StoreU(a, d, dividends);
    hn::StoreU(b, d, divisors);
    for (size_t i = 0; i < hn::MaxLanes(d); ++i) dividends[i] /= divisors[i];
    return hn::LoadU(d, dividends);
  } else {
    return hn::Div(a, b);
  }
}

// The correctly rounded root. On Intel's cores, Newton's steps from AVX-512's estimate of 14 bits
// are much quicker than the instruction.
template <class D, class V>
HWY_INLINE V SqrtByEstimate(D d, V x) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) {
    constexpr bool kIsDouble = sizeof(hn::TFromD<D>) == 8;
    const V inverse = hn::ApproximateReciprocalSqrt(x);
    // Bounds on the factor that turns a residual into the last correction.
    const V least = hn::Mul(inverse, hn::Set(d, 0.5 - 0x1.4p-15));
    const V most = hn::Mul(inverse, hn::Set(d, 0.5 + 0x1.4p-15));
    V root = hn::Mul(x, inverse);
    for (int step = 0; step < (kIsDouble ? 3 : 1); ++step) {
      root = hn::MulAdd(hn::NegMulAdd(root, root, x), least, root);
    }
    // Unless the residual underflows, the true root lies between these two before they round.
    const V residual = hn::NegMulAdd(root, root, x);
    const V rounded = hn::MulAdd(residual, least, root);
    const auto ordinary = hn::Gt(x, hn::Set(d, kIsDouble ? 0x1p-900 : 0x1p-70));
    if (hn::AllTrue(d, hn::And(ordinary, hn::Eq(rounded, hn::MulAdd(residual, most, root)))))
        [[likely]] {
      return rounded;
    }
  }
  return hn::Sqrt(x);
}

// (a0 b0 a2 b2 ...). For four bytes, AVX2 has more ports for a copy and a blend than for Highway's
// two shuffles.
template <class D, class V>
HWY_INLINE V EvenLanes(D d, V a, V b) {
  if constexpr (sizeof(hn::TFromD<D>) == 4 && HWY_TARGET == HWY_AVX2)
    return hn::OddEven(hn::DupEven(b), a);
  return hn::InterleaveEven(d, a, b);
}

// (a1 b1 a3 b3 ...).
template <class D, class V>
HWY_INLINE V OddLanes(D d, V a, V b) {
  if constexpr (sizeof(hn::TFromD<D>) == 4 && HWY_TARGET == HWY_AVX2)
    return hn::OddEven(b, hn::DupOdd(a));
  return hn::InterleaveOdd(d, a, b);
}

template <size_t kSize, class D, class Index>
HWY_INLINE hn::Vec<D> LookupInRegister(D d, const hn::TFromD<D>* table, Index index) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  if constexpr (kSize <= kLanes) {
    return hn::TableLookupLanes(hn::LoadN(d, table, kSize), hn::IndicesFromVec(d, index));
  } else if constexpr (kSize == 2 * kLanes) {
    return hn::TwoTablesLookupLanes(d, hn::LoadU(d, table), hn::LoadU(d, table + kLanes),
                                    hn::IndicesFromVec(d, index));
  } else {
    return hn::GatherIndex(d, table, index);
  }
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
