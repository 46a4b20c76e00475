// The loops of the reductions.
#include "kernels/cpu/loops/run.h"
#include "kernels/cpu/runs.h"
#include "kernels/math/arithmetic.h"

#ifdef LANEWISE_HWY_TARGET
#include "kernels/cpu/loops/simd_reducer.h"
#else
#include "kernels/cpu/loops/pair_reducer.h"
#endif

namespace lanewise::cpu::LANEWISE_TARGET {
namespace {

// Complex numbers are joined part by part. kRounds tells whether the order matters on floats.
struct Sum {
  static constexpr DTypeSet kTakes = DTypeSet{DType::kInt64} | kFloats | kComplexes;
  static constexpr bool kRounds = true;
  static auto Join(auto a, auto b) { return math::Add(a, b); }
};

struct Largest {
  static constexpr DTypeSet kTakes = kReals;
  static constexpr bool kRounds = false;
  static auto Join(auto a, auto b) { return math::Maximum(a, b); }
};

struct Smallest {
  static constexpr DTypeSet kTakes = kReals;
  static constexpr bool kRounds = false;
  static auto Join(auto a, auto b) { return math::Minimum(a, b); }
};

template <class Combine, class T, int kParts>
[[gnu::flatten]] void Reduce(const std::byte* in, int64_t rows, int64_t columns,
                             const std::byte* identity, std::byte* out) {
  const Reducer<Combine, T, kParts> reducer(*reinterpret_cast<const T*>(identity));
  reducer.Reduce(reinterpret_cast<const T*>(in), rows, columns, reinterpret_cast<T*>(out));
}

template <class Combine>
constexpr auto ReducersFor() {
  return ForEachDType([]<DType kDType>() -> ReduceRows {
    if constexpr (Combine::kTakes.Contains(kDType) && ComputeTypeOf(kDType) == kDType) {
      using Storage = math::Storage<ops::ElementType<kDType>>;
      return &Reduce<Combine, typename Storage::Scalar, Storage::kScalars>;
    } else {
      return nullptr;
    }
  });
}

}  // namespace

extern constinit const Reductions reduction_loops = {{{"add", ReducersFor<Sum>()},
                                                      {"maximum", ReducersFor<Largest>()},
                                                      {"minimum", ReducersFor<Smallest>()}}};

}  // namespace lanewise::cpu::LANEWISE_TARGET
