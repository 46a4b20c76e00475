// The precompiled loops that CPU programs are made of.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/tensor/dtype.h"

namespace lanewise::cpu {

// Every loop's width divides this.
inline constexpr size_t kMaxLanes = 64;

// No loop takes more elements of `size` bytes at a time.
constexpr int64_t UniformLanes(size_t size) {
  return static_cast<int64_t>(std::min(2 * kMaxLanes / size, kMaxLanes));
}

struct Operand {
  const std::byte* data = nullptr;
  // Whether all elements are the same. Then `data` holds just UniformLanes of them.
  bool uniform = false;
  // Read only by OpLoops::with_halves.
  DType dtype = DType::kFloat32;
};

// Applies one formula to `count` elements, rounded up to the loop's width: operands and `out` must
// reach that far. Returns whether the formula found a fault.
using Loop = bool (*)(const Operand* const* operands, std::byte* out, size_t count);

// By IndexOf(dtype); null where there is no loop.
using LoopRow = std::array<Loop, kDTypeCount>;

struct OpLoops {
  LoopRow by_compute_type;
  // For an op that ConvertsHalves: on float16, and on bfloat16. Any operand may also be float32.
  std::array<Loop, 2> with_halves;
};

struct FamilyLoops {
  const OpLoops* rows;
  size_t count;
};

// By source dtype, then target dtype. A dtype to itself is a copy.
using CastLoops = std::array<LoopRow, kDTypeCount>;

}  // namespace lanewise::cpu
