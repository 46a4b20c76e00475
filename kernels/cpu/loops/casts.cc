// The loops of the direct conversions.
#include "kernels/ops/casts.h"

#include "kernels/cpu/loops/halves.h"
#include "kernels/cpu/loops/run.h"
#include "kernels/math/convert.h"

namespace lanewise::cpu::LANEWISE_TARGET {
namespace {

struct Copy : ShortFormula {
  static constexpr bool kMovesBits = true;
  static auto Apply(auto x) { return x; }
};

template <DType kTo>
struct Conversion : ShortFormula {
  // Narrowing to bfloat16 makes NaNs canonical by itself.
  static constexpr bool kMovesBits = kTo == DType::kBFloat16;
  static auto Apply(auto x) { return math::Convert<ops::ElementType<kTo>>(x); }
};

template <class Format>
struct WidenedHalves {
  static constexpr size_t kBytes = kFloatLoopWidth * sizeof(math::uint16);
  static FloatLoopLanes Load(const std::byte* bytes) {
    return LoadWidened<Format, FloatLoopLanes>(reinterpret_cast<const math::uint16*>(bytes));
  }
};

template <class Format>
[[gnu::flatten]] bool WidenHalves(const Operand* const* operands, std::byte* out, size_t count) {
  Reader<WidenedHalves<Format>> in(*operands[0]);
  for (size_t i = 0; i < count; i += kFloatLoopWidth) {
    Floats::Store(math::CanonicalIfNeeded(in.Read()), out + i * sizeof(float));
  }
  return false;
}

template <class Format>
[[gnu::flatten]] bool NarrowFloats(const Operand* const* operands, std::byte* out, size_t count) {
  Reader<Floats> in(*operands[0]);
  for (size_t i = 0; i < count; i += kFloatLoopWidth) {
    StoreNarrowed<Format>(in.Read(), reinterpret_cast<math::uint16*>(out) + i);
  }
  return false;
}

template <DType kFrom>
constexpr LoopRow CastsFrom() {
  return ForEachDType([]<DType kTo>() -> Loop {
    using From = ops::ElementType<kFrom>;
    using To = ops::ElementType<kTo>;
    if constexpr (kFrom == kTo) {
      return &Run<Copy, kTo, kFrom>;
    } else if constexpr (math::HalfElement<From> && kTo == DType::kFloat32) {
      return &WidenHalves<From>;
    } else if constexpr (kFrom == DType::kFloat32 && math::HalfElement<To>) {
      return &NarrowFloats<To>;
    } else if constexpr (ops::NextCast(kFrom, kTo) == kTo) {
      return &Run<Conversion<kTo>, kTo, kFrom>;
    } else {
      return nullptr;
    }
  });
}

}  // namespace

extern constinit const CastLoops cast_loops =
    ForEachDType([]<DType kFrom>() { return CastsFrom<kFrom>(); });

}  // namespace lanewise::cpu::LANEWISE_TARGET
