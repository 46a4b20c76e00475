// The loops that transpose blocks in registers.
#include "kernels/cpu/runs.h"

#ifdef LANEWISE_HWY_TARGET
#include "kernels/cpu/loops/simd_transpose.h"
#endif

namespace lanewise::cpu::LANEWISE_TARGET {

#ifdef LANEWISE_HWY_TARGET
namespace {

template <int kRun, class T, int N>
void TransposeSquare(Simd<T, N> (&square)[N]) {
#pragma GCC unroll 16
  for (int i = 0; i < N; ++i) {
    if ((i & kRun) == 0) TransposeRuns<kRun * sizeof(T)>(square[i], square[i + kRun]);
  }
  if constexpr (2 * kRun < N) TransposeSquare<2 * kRun>(square);
}

// The last squares overlap their neighbours.
template <class T>
[[gnu::flatten]] bool TransposeBlock(const std::byte* corner, const Block& whole, std::byte* out,
                                     int64_t pitch) {
  constexpr int kSide = HWY_MIN(kRegisterBytes / sizeof(T), 16);
  const Block block = whole;
  if (block.rows < kSide || block.columns < kSide) return false;
  for (int64_t i = 0; i < block.columns; i += kSide) {
    const int64_t column = HWY_MIN(i, block.columns - kSide);
    for (int64_t j = 0; j < block.rows; j += kSide) {
      const int64_t row = HWY_MIN(j, block.rows - kSide);
      const T* from = reinterpret_cast<const T*>(corner) + column * block.column_stride + row;
      T* to = reinterpret_cast<T*>(out) + row * pitch + column;
      Simd<T, kSide> square[kSide];
#pragma GCC unroll 16
      for (int k = 0; k < kSide; ++k)
        square[k] = Simd<T, kSide>::Load(from + k * block.column_stride);
      TransposeSquare<1>(square);
#pragma GCC unroll 16
      for (int k = 0; k < kSide; ++k) square[k].Store(to + k * pitch);
    }
  }
  return true;
}

}  // namespace

extern constinit const Transposes transpose_loops = {
    TransposeBlock<uint8_t>, TransposeBlock<uint16_t>, TransposeBlock<uint32_t>,
    TransposeBlock<uint64_t>};
#else
extern constinit const Transposes transpose_loops = {};
#endif

}  // namespace lanewise::cpu::LANEWISE_TARGET
