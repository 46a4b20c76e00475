// The precompiled loops that copy and reduce. Unlike a Loop, they read just the elements asked for.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kernels/tensor/dtype.h"

namespace lanewise::cpu {

struct Block {
  static Block Row(int64_t count, int64_t stride) { return {1, count, 0, stride}; }

  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
};

// Copies just a block's elements, one row after the other, to where they do not overlap.
using CopyRun = void (*)(const std::byte* corner, const Block& block, std::byte* out);

// For elements of 1, 2, 4, 8 and 16 bytes.
using CopyRuns = std::array<CopyRun, 5>;

// Copies a block with a row stride of 1 into rows that are `pitch` elements apart. Does nothing and
// gives false if the block is too small for its registers.
using Transpose = bool (*)(const std::byte* corner, const Block& block, std::byte* out,
                           int64_t pitch);

// Like CopyRuns; null where there is none.
using Transposes = std::array<Transpose, 5>;

inline constexpr size_t kLineBytes = 64;

// Writes whole cache lines straight to memory, which spares reading them first.
struct Streamer {
  void (*copy)(const std::byte* in, size_t bytes, std::byte* out);
  // Orders those writes before the thread's later ones.
  void (*flush)();
};

// Reduces each of `rows` rows of `columns` values to one, in the tree of expr/program.h. `out` may
// be `in`. It is also working space, with room for all the values and kMaxLanes more.
using ReduceRows = void (*)(const std::byte* in, int64_t rows, int64_t columns,
                            const std::byte* identity, std::byte* out);

struct Reduction {
  std::string_view combine;  // The name of the op that joins two values.
  std::array<ReduceRows, kDTypeCount> by_dtype;
};

using Reductions = std::array<Reduction, 3>;

}  // namespace lanewise::cpu
