// The float32 loop that also reads and writes float16 and bfloat16. For a short formula, separate
// loops for the conversions would take longer than the formula itself.
#pragma once

#include "kernels/cpu/loops/run.h"
#include "kernels/math/convert.h"

namespace lanewise::cpu::LANEWISE_TARGET {

using FloatLoopLanes = LoopLanes<sizeof(float)>;
inline constexpr size_t kFloatLoopWidth = kLoopWidth<sizeof(float)>;

class WideningReader {
 public:
  explicit WideningReader(const Operand& operand)
      : next_(operand.data),
        dtype_(operand.dtype),
        step_(operand.uniform ? 0 : kFloatLoopWidth * (dtype_ == DType::kFloat32 ? 4 : 2)) {}

  auto Read() {
    const auto* halves = reinterpret_cast<const math::uint16*>(next_);
    const auto* floats = reinterpret_cast<const float*>(next_);
    next_ += step_;
    if (dtype_ == DType::kFloat16) {
      return Widen(math::LoadElements<math::Float16, FloatLoopLanes>(halves));
    }
    if (dtype_ == DType::kBFloat16) {
      return Widen(math::LoadElements<math::BFloat16, FloatLoopLanes>(halves));
    }
    return math::LoadElements<float, FloatLoopLanes>(floats);
  }

 private:
  const std::byte* next_;
  DType dtype_;
  size_t step_;
};

template <class V>
void StoreNarrowing(V x, DType dtype, std::byte* out, size_t index) {
  auto* halves = reinterpret_cast<math::uint16*>(out) + index;
  if (dtype == DType::kBFloat16) {
    return math::StoreElements(math::Narrow<math::BFloat16>(x), halves);
  }
  if (dtype == DType::kFloat16) {
    return math::StoreElements(math::Narrow<math::Float16>(math::CanonicalIfNeeded(x)), halves);
  }
  math::StoreElements(math::CanonicalIfNeeded(x), reinterpret_cast<float*>(out) + index);
}

// A Loop, for OpLoops::with_halves. `kOut` is float32 or bool.
template <class Formula, DType kOut, size_t... kIndex>
[[gnu::flatten]] bool RunWithHalves(const Operand* const* operands, std::byte* out, size_t count) {
  const DType result = operands[sizeof...(kIndex)]->dtype;
  bool fault = false;
  const auto loop = [&](auto formula, auto... readers) {
    for (size_t i = 0; i < count; i += kFloatLoopWidth) {
      const auto value = math::Unchecked(formula(readers.Read()...), fault);
      if constexpr (kOut == DType::kBool) {
        math::AsElement<math::Bool>(value).Store(reinterpret_cast<math::uint8*>(out) + i);
      } else {
        StoreNarrowing(value, result, out, i);
      }
    }
  };
  constexpr bool kBindsLast = Formula::kBindsLast.Contains(DType::kFloat32);
  WithFormula<Formula, kBindsLast>(loop, operands, count, WideningReader(*operands[kIndex])...);
  return fault;
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
