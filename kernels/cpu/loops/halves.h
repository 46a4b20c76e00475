// The float32 loop that also reads and writes a half type. For a short formula, separate loops for
// the conversions would take longer than the formula itself.
#pragma once

#include "kernels/cpu/loops/run.h"
#include "kernels/math/convert.h"
#include "kernels/ops/op.h"

namespace lanewise::cpu::LANEWISE_TARGET {

using FloatLoopLanes = math::Rebind<float, LoopLanes<sizeof(float)>>;
inline constexpr size_t kFloatLoopWidth = kLoopWidth<sizeof(float)>;

using Floats = Elements<DType::kFloat32, FloatLoopLanes, kFloatLoopWidth, false>;

// Halves move a register of float32 at a time. A whole register of them would have to be taken
// apart, or put together, by shuffles.
template <class Format, class V>
V LoadWidened(const math::uint16* in) {
  if constexpr (requires { requires V::kSplit; }) {
    using Half = typename V::Half;
    return V::Join(LoadWidened<Format, Half>(in),
                   LoadWidened<Format, Half>(in + sizeof(Half) / sizeof(float)));
  } else {
    return Widen(math::LoadElements<Format, V>(in));
  }
}

// With NaNs made canonical, which narrowing to bfloat16 does by itself.
template <class Format, class V>
void StoreNarrowed(V value, math::uint16* out) {
  constexpr bool kIsFloat16 = math::kIsSame<Format, math::Float16>;
  if constexpr (kIsFloat16) value = math::CanonicalIfNeeded(value);
  if constexpr (kIsFloat16 && requires { requires V::kSplit; }) {
    const auto [low, high] = value.Split();
    math::StoreElements(math::Narrow<Format>(low), out);
    math::StoreElements(math::Narrow<Format>(high), out + kFloatLoopWidth / 2);
  } else {
    math::StoreElements(math::Narrow<Format>(value), out);
  }
}

// Reads float32 or the half type, whichever the operand is.
template <class Format>
class WideningReader {
 public:
  explicit WideningReader(const Operand& operand)
      : next_(operand.data),
        is_half_(operand.dtype != DType::kFloat32),
        step_(operand.uniform ? 0 : kFloatLoopWidth * (is_half_ ? 2 : 4)) {}

  FloatLoopLanes Read() {
    const auto* halves = reinterpret_cast<const math::uint16*>(next_);
    const auto* floats = reinterpret_cast<const float*>(next_);
    next_ += step_;
    return is_half_ ? LoadWidened<Format, FloatLoopLanes>(halves) : FloatLoopLanes::Load(floats);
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
        StoreNarrowed<Format>(value, reinterpret_cast<math::uint16*>(out) + i);
      }
    }
  };
  WithFormula<Row, Row::kBindsLast.Contains(DType::kFloat32)>(
      loop, operands, count,
      math::Conditional<Row::IsAlwaysUniform(kIndex), UniformReader<Floats>,
                        WideningReader<Format>>(*operands[kIndex])...);
  return fault;
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
