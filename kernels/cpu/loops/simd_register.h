// The primitives on one register for which Highway has several calls to choose from.
#pragma once

#include <utility>

#include "hwy/highway.h"

namespace lanewise::cpu::LANEWISE_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr bool kIsAvx512 = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;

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
    const hn::RebindToFloat<D> floats;
    const auto shift = hn::Set(floats, hwy::IsSigned<T>() ? 0x1.8p52 : 0x1p52);
    const auto x = hn::Add(hn::BitCast(bits, a), hn::BitCast(bits, shift));
    const auto y = hn::Add(hn::BitCast(bits, b), hn::BitCast(bits, shift));
    const auto changed =
        hn::Or(hn::Xor(x, hn::BitCast(bits, shift)), hn::Xor(y, hn::BitCast(bits, shift)));
    if (hn::AllTrue(bits, hn::Eq(hn::ShiftRight<52>(changed), hn::Zero(bits)))) {
      // These fit the fraction of the shift, and their rounded quotient has the right whole part.
      const auto quotient = hn::Trunc(
          hn::Div(hn::Sub(hn::BitCast(floats, x), shift), hn::Sub(hn::BitCast(floats, y), shift)));
      return hn::Sub(hn::BitCast(d, hn::Add(quotient, shift)), hn::BitCast(d, shift));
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
  if constexpr (kIsAvx512) {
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

// In each 16 bytes of floats, every other lane of `a` from kFirst on, then those of `b`. That is
// one instruction, for which Highway has no name.
template <int kFirst, class V>
HWY_INLINE V AlternateLanes(V a, V b) {
  constexpr int kLanes = hn::MaxLanes(hn::DFromV<V>());
  constexpr int kInBlock = 16 / sizeof(hn::TFromV<V>);
  constexpr auto kSource = [](int i) {
    const int twice = 2 * (i % kInBlock) + kFirst;
    return twice / kInBlock * kLanes + i / kInBlock * kInBlock + twice % kInBlock;
  };
  return [&]<int... kLane>(std::integer_sequence<int, kLane...>) {
    return V(__builtin_shufflevector(a.raw, b.raw, kSource(kLane)...));
  }(std::make_integer_sequence<int, kLanes>());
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

// The entries of 16 bytes that every other index chooses, from kFirst on.
template <size_t kFirst, class D, class Entry, class Index>
HWY_INLINE hn::Vec<D> GatherBlocks(D d, const Entry* table, Index index) {
  if constexpr (hn::MaxLanes(D()) > 2) {
    const hn::Half<D> half;
    return hn::Combine(d, GatherBlocks<kFirst + hn::MaxLanes(half)>(half, table, index),
                       GatherBlocks<kFirst>(half, table, index));
  } else {
    const auto twice = hn::Add(index, index);
    return hn::Load(d, &table->first + twice.raw[kFirst]);
  }
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
