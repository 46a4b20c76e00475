// The loops of the direct conversions.
#include "kernels/ops/casts.h"

#include "kernels/cpu/loops/run.h"
#include "kernels/math/convert.h"

namespace lanewise::cpu::LANEWISE_TARGET {
namespace {

struct Copy {
  static constexpr bool kMovesBits = true;
  static constexpr bool kIsShort = true;
  static constexpr DTypeSet kBindsLast = {};
  static auto Apply(auto x) { return x; }
};

template <DType kTo>
struct Conversion {
  // Narrowing to bfloat16 makes NaNs canonical by itself.
  static constexpr bool kMovesBits = kTo == DType::kBFloat16;
  static constexpr bool kIsShort = true;
  static constexpr DTypeSet kBindsLast = {};
  static auto Apply(auto x) { return math::Convert<ops::ElementType<kTo>>(x); }
};

template <DType kFrom>
constexpr LoopRow CastsFrom() {
  return ForEachDType([]<DType kTo>() -> Loop {
    if constexpr (kFrom == kTo) {
      return &Run<Copy, kTo, kFrom>;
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
