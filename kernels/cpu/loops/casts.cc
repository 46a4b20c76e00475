// The loops that belong to no op: the direct conversions, and the shuffle of reductions.
#include "kernels/ops/casts.h"

#include "kernels/cpu/loops/run.h"
#include "kernels/math/convert.h"

namespace lanewise::cpu::LANEWISE_TARGET {
namespace {

struct Copy {
  static constexpr bool kMovesBits = true;
  static auto Apply(auto x) { return x; }
};

template <DType kTo>
struct Conversion {
  static constexpr bool kMovesBits = false;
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

template <size_t kSize>
[[gnu::flatten]] void UnzipElements(const std::byte* in, std::byte* firsts, std::byte* seconds,
                                    size_t pairs) {
  for (size_t i = 0; i < pairs; i += kSize == 16 ? 1 : kLoopWidth<kSize>) {
    if constexpr (kSize == 16) {
      __builtin_memcpy(firsts + i * kSize, in + 2 * i * kSize, kSize);
      __builtin_memcpy(seconds + i * kSize, in + (2 * i + 1) * kSize, kSize);
    } else {
      using T = math::UnsignedOfSize<kSize>;
      const auto pair = math::LoadElements<math::Complex<T>, LoopLanes<kSize>>(
          reinterpret_cast<const T*>(in) + 2 * i);
      pair.re.Store(reinterpret_cast<T*>(firsts) + i);
      pair.im.Store(reinterpret_cast<T*>(seconds) + i);
    }
  }
}

}  // namespace

extern constinit const BaseLoops base_loops = {
    ForEachDType([]<DType kFrom>() { return CastsFrom<kFrom>(); }),
    {UnzipElements<1>, UnzipElements<2>, UnzipElements<4>, UnzipElements<8>, UnzipElements<16>}};

}  // namespace lanewise::cpu::LANEWISE_TARGET
