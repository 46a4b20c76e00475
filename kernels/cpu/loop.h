// The precompiled loops that CPU programs are made of.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/tensor/dtype.h"

namespace lanewise::cpu {

// Every loop's width divides this.
inline constexpr size_t kMaxLanes = 64;

struct Operand {
  const std::byte* data = nullptr;
  // Whether all elements are the same. Then `data` holds just kMaxLanes of them.
  bool uniform = false;
  // Read only by OpLoops::with_halves.
  DType dtype = DType::kFloat32;
};

// Applies one formula to `count` elements, rounded up to the loop's width: operands and `out` must
// reach that far. Returns whether the formula found a fault.
using Loop = bool (*)(const Operand* operands, std::byte* out, size_t count);

// By IndexOf(dtype); null where there is no loop.
using LoopRow = std::array<Loop, kDTypeCount>;

struct OpLoops {
  LoopRow by_compute_type;
  // For an op that ConvertsHalves. It takes one more operand, of which only the dtype counts: the
  // result's.
  Loop with_halves;
  // For an op that `combines`, by dtype: out[i] = op(in[2 * i], in[2 * i + 1]). `out` may be `in`.
  LoopRow of_neighbours;
};

struct FamilyLoops {
  const OpLoops* rows;
  size_t count;
};

// By source dtype, then target dtype. A dtype to itself is a copy.
using CastLoops = std::array<LoopRow, kDTypeCount>;

// out[i] = in[i * stride], for just `count` elements, which do not overlap.
using CopyRun = void (*)(const std::byte* in, int64_t stride, int64_t count, std::byte* out);

// For elements of 1, 2, 4, 8 and 16 bytes.
using CopyRuns = std::array<CopyRun, 5>;

}  // namespace lanewise::cpu
