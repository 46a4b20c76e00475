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

// Converts between integers, or between types of at least four bytes.
template <class D, class V>
HWY_INLINE hn::Vec<D> CastRegister(D to, V x) {
  using From = hn::TFromV<V>;
  using To = hn::TFromD<D>;
  if constexpr (hwy::IsSame<From, To>()) {
    return x;
  } else if constexpr (!hwy::IsFloat<From>() && !hwy::IsFloat<To>()) {
    return CastIntegers(to, x);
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
