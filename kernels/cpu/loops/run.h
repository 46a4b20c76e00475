// The one loop, from which every op's and every cast's loops are instantiated.
//
// The files of this folder are compiled once for each target, with its instruction set switched on.
// So all that they emit is in the namespace LANEWISE_TARGET or has internal linkage, and their
// tables are constant: nothing here runs before the CPU is known.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "kernels/cpu/loop.h"
#include "kernels/ops/element_types.h"

#ifdef LANEWISE_HWY_TARGET
#include "kernels/cpu/loops/simd_lanes.h"
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
#include "kernels/cpu/loops/avx512_shortcuts.h"
#endif
#else
#include "kernels/cpu/loops/portable_lanes.h"
#endif

namespace lanewise::cpu::LANEWISE_TARGET {

// Reads and writes kWidth elements. With kAnyOrder, which is for complex numbers, their order in
// the lanes is whichever is quickest.
template <DType kDType, class V, size_t kWidth, bool kAnyOrder>
struct Elements {
  using Element = ops::ElementType<kDType>;
  using Scalar = math::StoredScalar<Element>;
  static constexpr size_t kBytes = kWidth * SizeOf(kDType);

  static auto Load(const std::byte* bytes) {
    const auto* in = reinterpret_cast<const Scalar*>(bytes);
    if constexpr (kAnyOrder) {
      using Part = math::Rebind<Scalar, V>;
      math::Complex<Part> z = {Part::Load(in), Part::Load(in + kWidth)};
      Unzip(z.re, z.im);
      return z;
    } else {
      return math::LoadElements<Element, V>(in);
    }
  }

  static void Store(auto value, std::byte* bytes) {
    auto* out = reinterpret_cast<Scalar*>(bytes);
    if constexpr (kAnyOrder) {
      Zip(value.re, value.im);
      value.re.Store(out);
      value.im.Store(out + kWidth);
    } else {
      math::StoreElements(value, out);
    }
  }
};

// Walks through an operand; through a uniform one, on the spot.
template <class Source>
class Reader {
 public:
  explicit Reader(const Operand& operand)
      : next_(operand.data), step_(operand.uniform ? 0 : Source::kBytes) {}

  auto Read() { return Source::Load(std::exchange(next_, next_ + step_)); }

 private:
  const std::byte* next_;
  size_t step_;
};

// Reads an operand that is known to be uniform once, so that what depends on it alone leaves the
// loop.
template <class Source>
class UniformReader {
 public:
  explicit UniformReader(const Operand& operand) : value_(Source::Load(operand.data)) {}

  auto Read() const { return value_; }

 private:
  decltype(Source::Load(nullptr)) value_;
};

template <class Source, bool kIsUniform>
auto ReaderOf(const Operand& operand) {
  return std::conditional_t<kIsUniform, UniformReader<Source>, Reader<Source>>(operand);
}

// What a loop needs to know of a formula that has no row.
struct ShortFormula {
  static constexpr bool kMovesBits = false;
  static constexpr bool kIsShort = true;
  static constexpr bool kIsSerial = false;
  static constexpr DTypeSet kBindsLast = {};
  static constexpr bool IsAlwaysUniform(size_t /*operand*/) { return false; }
};

// Calls `loop` with a function of elements and the readers of that function's operands.
template <class Formula, bool kBindsLast, class Body, class... Readers>
void WithFormula(Body loop, const Operand* const* operands, size_t count, Readers... readers) {
  if constexpr (kBindsLast) {
    const auto bind = [&](auto first, auto last) { loop(Formula::Apply(last.Read()), first); };
    if (operands[1]->uniform && count >= kMaxLanes) return bind(readers...);
  }
  loop([](auto... values) { return Formula::Apply(values...); }, readers...);
}

// A Loop. `Formula` has a static function Apply, and the members of ShortFormula.
template <class Formula, DType kOut, DType... kIn>
[[gnu::flatten]] bool Run(const Operand* const* operands, std::byte* out, size_t count) {
  constexpr size_t kWidest = std::max({SizeOf(kOut), SizeOf(kIn)...});
  // More masks at a time take fewer shuffles each to pack into bytes.
  constexpr bool kPacks =
      kOut == DType::kBool && Formula::kIsShort && sizeof...(kIn) <= 2 && kWidest >= 4;
  constexpr bool kTakesMore =
      (kPacks || Formula::kIsSerial) && 2 * kLoopWidth<kWidest> <= UniformLanes(kWidest);
  constexpr size_t kLaneBytes = kTakesMore ? kWidest / 2 : kWidest;
  constexpr size_t kWidth = kLoopWidth<kLaneBytes>;
  static_assert(kWidth <= UniformLanes(kWidest));
  constexpr bool kAnyOrder =
      (kOut == DType::kComplex64 || kOut == DType::kComplex128) && ((kIn == kOut) && ...);
  constexpr size_t kOutSize = SizeOf(kOut);
  using V = LoopLanes<kLaneBytes>;
  constexpr bool kBindsLast = (Formula::kBindsLast.Contains(kIn) && ...);
  using Out = Elements<kOut, V, kWidth, kAnyOrder>;
  bool fault = false;
  const auto loop = [&](auto formula, auto... readers) {
    for (size_t i = 0; i < count; i += kWidth) {
      auto value = math::AsElement<typename Out::Element>(
          math::Unchecked(formula(readers.Read()...), fault));
      if constexpr (!Formula::kMovesBits) {
        using math::Canonical;
        value = Formula::kIsShort ? math::CanonicalIfNeeded(value) : Canonical(value);
      }
      Out::Store(value, out + i * kOutSize);
    }
  };
  // `known` is an operand that has been found uniform, or none of them.
  const auto run = [&]<size_t... kIndex>(std::index_sequence<kIndex...>, auto known) {
    constexpr std::array kIsUniform = {(Formula::IsAlwaysUniform(kIndex) || kIndex == known)...};
    WithFormula<Formula, kBindsLast>(
        loop, operands, count,
        ReaderOf<Elements<kIn, V, kWidth, kAnyOrder>, kIsUniform[kIndex]>(*operands[kIndex])...);
    return fault;
  };
  constexpr std::make_index_sequence<sizeof...(kIn)> kEach;
  // Unzipping a scalar again and again would be a good part of a short formula's time.
  if constexpr (kAnyOrder && Formula::kIsShort && sizeof...(kIn) == 2) {
    if (operands[0]->uniform) return run(kEach, std::integral_constant<size_t, 0>());
    if (operands[1]->uniform) return run(kEach, std::integral_constant<size_t, 1>());
  }
  return run(kEach, std::integral_constant<size_t, sizeof...(kIn)>());
}

// An array of `entry.operator()<dtype>()` for every dtype.
template <class Entry>
constexpr auto ForEachDType(Entry entry) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::array{entry.template operator()<kDTypes[kIndex].dtype>()...};
  }(std::make_index_sequence<kDTypeCount>());
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
