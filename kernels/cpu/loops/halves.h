// The float32 loop that also reads and writes a half type. For a short formula, separate loops for
// the conversions would take longer than the formula itself.
#pragma once

#include "kernels/cpu/loops/run.h"
#include "kernels/math/convert.h"
#include "kernels/ops/op.h"

namespace lanewise::cpu::LANEWISE_TARGET {

using FloatLoopLanes = LoopLanes<sizeof(float)>;
inline constexpr size_t kFloatLoopWidth = kLoopWidth<sizeof(float)>;

// Reads float32, or with kMayBeHalf whichever the operand is.
template <class Format, bool kMayBeHalf>
class WideningReader {
 public:
  explicit WideningReader(const Operand& operand)
      : next_(operand.data),
        is_half_(kMayBeHalf && operand.dtype != DType::kFloat32),
        step_(operand.uniform ? 0 : kFloatLoopWidth * (is_half_ ? 2 : 4)) {}

  auto Read() {
    const auto* halves = reinterpret_cast<const math::uint16*>(next_);
    const auto* floats = reinterpret_cast<const float*>(next_);
    next_ += step_;
    if (is_half_) return Widen(math::LoadElements<Format, FloatLoopLanes>(halves));
    return math::LoadElements<float, FloatLoopLanes>(floats);
  }

 private:
  const std::byte* next_;
  bool is_half_;
  size_t step_;
};

// A Loop, for OpLoops::with_halves.
template <class Row, class Format, size_t... kIndex>
[[gnu::flatten]] bool RunWithHalves(const Operand* const* operands, std::byte* out, size_t count) {
  bool fault = false;
  const auto loop = [&](auto formula, auto... readers) {
    for (size_t i = 0; i < count; i += kFloatLoopWidth) {
      auto value = math::Unchecked(formula(readers.Read()...), fault);
      if constexpr (Row::kOp.result == ops::Result::kBool) {
        math::AsElement<math::Bool>(value).Store(reinterpret_cast<math::uint8*>(out) + i);
      } else {
        // Narrowing to bfloat16 makes NaNs canonical by itself.
        if constexpr (math::kIsSame<Format, math::Float16>) value = math::CanonicalIfNeeded(value);
        math::StoreElements(math::Narrow<Format>(value), reinterpret_cast<math::uint16*>(out) + i);
      }
    }
  };
  WithFormula<Row, Row::kBindsLast.Contains(DType::kFloat32)>(
      loop, operands, count,
      WideningReader<Format, Row::kOp.operands[kIndex] != ops::kNumber>(*operands[kIndex])...);
  return fault;
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
