// Makes the masks of single registers, and changes their width.
#pragma once

#include "kernels/cpu/loops/simd_register.h"

namespace lanewise::cpu::LANEWISE_TARGET {

// Whether masks are bits in registers of their own, rather than vectors.
inline constexpr bool kMasksAreBits = kIsAvx512;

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

// AVX2's masks of four registers of kBytes lanes, as one of bytes. Its halves are packed apart and
// put in order only at the end, since shuffles across them are slow.
template <int kBytes, class D, class Mask>
HWY_INLINE hn::Mask<D> JoinFourMasks(D to, Mask a, Mask b, Mask c, Mask e) {
  const hn::ScalableTag<int16_t> words;
  const auto pack = [&](auto x, auto y) {
    return hn::ReorderDemote2To(hn::ScalableTag<int8_t>(), hn::BitCast(words, x),
                                hn::BitCast(words, y));
  };
  const auto lanes = [](Mask mask) {
    return hn::VecFromMask(hn::ScalableTag<hwy::SignedFromSize<kBytes>>(), mask);
  };
  const auto all = hn::BitCast(words, pack(pack(lanes(a), lanes(b)), pack(lanes(c), lanes(e))));
  // Each 32 bits of a half now have the neighbours from one register.
  const hn::Repartition<int32_t, D> runs;
  if constexpr (kBytes == 4) {
    static constexpr int32_t kByTurns[] = {0, 4, 1, 5, 2, 6, 3, 7};
    return hn::MaskFromVec(hn::BitCast(
        to, hn::TableLookupLanes(hn::BitCast(runs, all), hn::SetTableIndices(runs, kByTurns))));
  } else {
    const auto low = hn::BitCast(runs, hn::LowerHalf(all));
    const auto high = hn::BitCast(runs, hn::UpperHalf(hn::Half<decltype(words)>(), all));
    const hn::Repartition<int16_t, D> half;
    return hn::MaskFromVec(
        hn::OrderedDemote2To(to, hn::BitCast(half, hn::InterleaveLower(runs, low, high)),
                             hn::BitCast(half, hn::InterleaveUpper(runs, low, high))));
  }
}

// The mask of `operators(a, b)`, which `call(a, b)` gives too. Only of its own operators does GCC
// know that a lane is all ones or all zeros; after AVX2's intrinsics it compares again to blend.
template <class D, class V>
HWY_INLINE hn::Mask<D> CompareRegisters(D d, V a, V b, auto operators, auto call) {
  if constexpr (HWY_TARGET == HWY_AVX2 && hwy::IsFloat<hn::TFromV<V>>()) {
    using Mask = hn::Mask<D>;
    return Mask{reinterpret_cast<decltype(Mask().raw)>(operators(a.raw, b.raw))};
  } else {
    return hn::RebindMask(d, call(a, b));
  }
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
