// The precompiled loops that CPU programs are made of.
#pragma once

#include <array>
#include <cstddef>

#include "kernels/tensor/dtype.h"

namespace lanewise::cpu {

// Every loop's width divides this.
inline constexpr size_t kMaxLanes = 64;

struct Operand {
  const std::byte* data = nullptr;
  // Whether all elements are the same. Then `data` holds just kMaxLanes of them.
  bool uniform = false;
};

// Applies one formula to `count` elements, rounded up to the loop's width: operands and `out` must
// reach that far. Returns whether the formula found a fault.
using Loop = bool (*)(const Operand* operands, std::byte* out, size_t count);

// By IndexOf(dtype); null where there is no loop.
using LoopRow = std::array<Loop, kDTypeCount>;

// For each op of a family, its loops by compute type.
struct FamilyLoops {
  const LoopRow* rows;
  size_t count;
};

// Splits `pairs` pairs of elements, rounded up to the loop's width, into their firsts and seconds.
using Unzip = void (*)(const std::byte* in, std::byte* firsts, std::byte* seconds, size_t pairs);

// The loops that belong to no op.
struct BaseLoops {
  // By source dtype, then target dtype. A dtype to itself is a copy.
  std::array<LoopRow, kDTypeCount> casts;
  // For elements of 1, 2, 4, 8 and 16 bytes.
  std::array<Unzip, 5> unzips;
};

}  // namespace lanewise::cpu
