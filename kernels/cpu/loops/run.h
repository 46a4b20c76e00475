// The one loop, from which every op's and every cast's loops are instantiated.
//
// The files of this folder are compiled once for each target, with its instruction set switched on.
// So all that they emit is in the namespace LANEWISE_TARGET or has internal linkage, and their
// tables are constant: nothing here runs before the CPU is known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "kernels/cpu/loop.h"
#include "kernels/ops/element_types.h"

#ifdef LANEWISE_HWY_TARGET
#include "kernels/cpu/loops/simd_lanes.h"
#else
#include "kernels/cpu/loops/portable_lanes.h"
#endif

namespace lanewise::cpu::LANEWISE_TARGET {

// Walks through an operand; through a uniform one, on the spot.
template <DType kDType, class V, size_t kWidth>
class Reader {
 public:
  explicit Reader(const Operand& operand)
      : next_(reinterpret_cast<const Scalar*>(operand.data)), step_(operand.uniform ? 0 : kStep) {}

  auto Read() {
    const auto value = math::LoadElements<Element, V>(next_);
    next_ += step_;
    return value;
  }

 private:
  using Element = ops::ElementType<kDType>;
  using Scalar = math::StoredScalar<Element>;
  static constexpr size_t kStep = kWidth * math::Storage<Element>::kScalars;

  const Scalar* next_;
  size_t step_;
};

// math::Canonical, for short formulas: one test of all lanes is quicker than changing them.
template <class Value>
Value CanonicalIfNeeded(Value x) {
  if constexpr (requires {
                  x.re.HasNan();
                  requires math::FloatLanes<decltype(x.re)>;
                }) {
    if (!(x.re + x.im).HasNan()) [[likely]] {
      return x;
    }
  } else if constexpr (math::FloatLanes<Value> && requires { x.HasNan(); }) {
    if (!x.HasNan()) [[likely]] {
      return x;
    }
  }
  return math::Canonical(x);
}

// A Loop. `Formula` has a static function Apply, and says whether it kMovesBits and kIsShort.
template <class Formula, DType kOut, DType... kIn>
[[gnu::flatten]] bool Run(const Operand* operands, std::byte* out, size_t count) {
  constexpr size_t kWidest = std::max({SizeOf(kOut), SizeOf(kIn)...});
  constexpr size_t kWidth = kLoopWidth<kWidest>;
  constexpr size_t kOutSize = SizeOf(kOut);
  using Out = ops::ElementType<kOut>;
  bool fault = false;
  const auto loop = [&](auto... readers) {
    for (size_t i = 0; i < count; i += kWidth) {
      auto value = math::AsElement<Out>(math::Unchecked(Formula::Apply(readers.Read()...), fault));
      if constexpr (!Formula::kMovesBits) {
        value = Formula::kIsShort ? CanonicalIfNeeded(value) : math::Canonical(value);
      }
      math::StoreElements(value, reinterpret_cast<math::StoredScalar<Out>*>(out + i * kOutSize));
    }
  };
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    loop(Reader<kIn, LoopLanes<kWidest>, kWidth>(operands[kIndex])...);
  }(std::make_index_sequence<sizeof...(kIn)>());
  return fault;
}

// An array of `entry.operator()<dtype>()` for every dtype.
template <class Entry>
constexpr auto ForEachDType(Entry entry) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::array{entry.template operator()<kDTypes[kIndex].dtype>()...};
  }(std::make_index_sequence<kDTypeCount>());
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
