// The loops that copy runs of elements. The compiler vectorises them for each target.
#include "kernels/cpu/runs.h"

#include <cstdint>
#include <utility>

namespace lanewise::cpu::LANEWISE_TARGET {
namespace {

struct Wide {
  uint64_t low;
  uint64_t high;
};

// A size or stride that is known to the compiler.
template <int64_t kValue>
struct Known {
  constexpr operator int64_t() const { return kValue; }  // NOLINT(google-explicit-constructor)
};

template <class T>
void CopyRows(const T* __restrict in, int64_t rows, auto columns, auto row_stride, auto stride,
              T* __restrict out) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < columns; ++i)
      out[row * columns + i] = in[row * row_stride + i * stride];
  }
}

constexpr int64_t kWidestRegister = __BIGGEST_ALIGNMENT__;

template <class T>
constexpr int64_t kLanes = kWidestRegister / sizeof(T);

// A register's worth of every third element, as of one colour of an image. GCC 16's own
// loop takes more shuffles, and up to 1.5 times as long.
template <class T, int... kLane>
void PickThirds(const T* in, T* out, std::integer_sequence<int, kLane...>) {
  using Vector [[gnu::vector_size(sizeof(T) * sizeof...(kLane))]] = T;
  constexpr int kCount = sizeof...(kLane);
  constexpr int kLastStart = 2 * kCount - 2;  // So that nothing is read past the last one.
  Vector first, middle, last;
  __builtin_memcpy(&first, in, sizeof(Vector));
  __builtin_memcpy(&middle, in + kCount, sizeof(Vector));
  __builtin_memcpy(&last, in + kLastStart, sizeof(Vector));
  const Vector most =
      __builtin_shufflevector(first, middle, (3 * kLane < 2 * kCount ? 3 * kLane : 0)...);
  const Vector all = __builtin_shufflevector(
      most, last, (3 * kLane < 2 * kCount ? kLane : kCount + 3 * kLane - kLastStart)...);
  __builtin_memcpy(out, &all, sizeof(Vector));
}

// The last register of a row overlaps its neighbour.
template <class T>
void CopyThirds(const T* __restrict in, const Block block, T* __restrict out) {
  constexpr std::make_integer_sequence<int, kLanes<T>> kEach;
  const int64_t last = block.columns - kLanes<T>;
  for (int64_t row = 0; row < block.rows; ++row, in += block.row_stride, out += block.columns) {
    for (int64_t i = 0; i < last; i += kLanes<T>) PickThirds(in + 3 * i, out + i, kEach);
    PickThirds(in + 3 * last, out + last, kEach);
  }
}

// Each row is one element over and over, written a cache line at a time.
template <class T>
void FillRows(const T* __restrict in, const Block block, T* __restrict out) {
  constexpr int64_t kLine = 64 / sizeof(T);
  for (int64_t row = 0; row < block.rows; ++row, out += block.columns) {
    const T value = in[row * block.row_stride];
    const auto fill = [&](T* line) {
      for (int64_t i = 0; i < kLine; ++i) line[i] = value;
    };
    for (int64_t i = 0; i < block.columns - kLine; i += kLine) fill(out + i);
    fill(out + block.columns - kLine);
  }
}

template <class T>
void CopyRunOf(const std::byte* corner, const Block& block, std::byte* destination) {
  const T* in = reinterpret_cast<const T*>(corner);
  T* out = reinterpret_cast<T*>(destination);
  const auto [rows, columns, row_stride, stride] = block;
  // memset need not read the lines that it overwrites.
  if (stride == 0 && rows == 1 && columns >= 4096 &&
      __builtin_memcmp(corner, corner + 1, sizeof(T) - 1) == 0) {
    return void(__builtin_memset(out, static_cast<int>(*corner), columns * sizeof(T)));
  }
  if (stride == 0 && columns * sizeof(T) >= 64) return FillRows(in, block, out);
  if (row_stride == 1) {
    const auto weave = [&](auto count) {
      if (stride == 0) return CopyRows(in, rows, count, Known<1>(), Known<0>(), out);
      CopyRows(in, rows, count, Known<1>(), stride, out);
    };
    if (columns == 2) return weave(Known<2>());
    if (columns == 3) return weave(Known<3>());
    if (columns == 4) return weave(Known<4>());
  }
  constexpr int64_t kWorthVectors = 16;
  const auto copy = [&](auto step) {
    CopyRows(in, block.rows, block.columns, block.row_stride, step, out);
  };
  if (columns < kWorthVectors) return copy(stride);
  if (stride == 0) return copy(Known<0>());
  if (stride == 1) return copy(Known<1>());
  if (stride == -1) return copy(Known<-1>());
  if (stride == 2) return copy(Known<2>());
  // SSE2 cannot shuffle bytes, and NEON has a load for this.
  if constexpr (kWidestRegister > 16 && sizeof(T) <= sizeof(uint64_t)) {
    if (stride == 3 && columns >= kLanes<T>) return CopyThirds(in, block, out);
  }
  if (stride == 3) return copy(Known<3>());
  copy(stride);
}

}  // namespace

extern constinit const CopyRuns run_loops = {CopyRunOf<uint8_t>, CopyRunOf<uint16_t>,
                                             CopyRunOf<uint32_t>, CopyRunOf<uint64_t>,
                                             CopyRunOf<Wide>};

}  // namespace lanewise::cpu::LANEWISE_TARGET
