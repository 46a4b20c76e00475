// The loops of two arithmetic ops. Each op still rounds, so they give the bits of separate loops.
#include "kernels/cpu/chains.h"

#include "kernels/cpu/loops/run.h"
#include "kernels/math/arithmetic.h"

namespace lanewise::cpu::LANEWISE_TARGET {
namespace {

template <size_t kLink, class V>
V ApplyLink(V a, V b) {
  constexpr std::string_view kFormula = ops::kChainedFormulas[kLink];
  if constexpr (kFormula == "Add") return math::Add(a, b);
  if constexpr (kFormula == "Subtract") return math::Subtract(a, b);
  if constexpr (kFormula == "Multiply") return math::Multiply(a, b);
  if constexpr (kFormula == "Divide") return math::Divide(a, b);
}

template <size_t kFirst, size_t kSecond, size_t kPosition>
struct Chained : ShortFormula {
  static auto Apply(auto a, auto b, auto c) {
    const auto inner = ApplyLink<kFirst>(a, b);
    return kPosition == 0 ? ApplyLink<kSecond>(inner, c) : ApplyLink<kSecond>(c, inner);
  }
};

template <size_t kIndex>
constexpr LoopRow ChainAt() {
  constexpr size_t kFirst = kIndex / ChainIndex(1, 0, 0);
  constexpr size_t kSecond = kIndex % ChainIndex(1, 0, 0) / ChainIndex(0, 1, 0);
  constexpr std::string_view kFormula = ops::kChainedFormulas[kSecond];
  constexpr size_t kPosition = kFormula == "Add" || kFormula == "Multiply" ? 0 : kIndex % 2;
  return ForEachDType([]<DType kType>() -> Loop {
    if constexpr (ops::kChainedDTypes.Contains(kType)) {
      return &Run<Chained<kFirst, kSecond, kPosition>, kType, kType, kType, kType>;
    } else {
      return nullptr;
    }
  });
}

}  // namespace

extern constinit const ChainLoops chain_loops =
    []<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return ChainLoops{ChainAt<kIndex>()...};
    }(std::make_index_sequence<ChainLoops().size()>());

}  // namespace lanewise::cpu::LANEWISE_TARGET
