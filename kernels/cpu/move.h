// Moves elements between strided memory and tiles. An element is just `size` bytes: 1, 2, 4, 8
// or 16.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/runs.h"
#include "kernels/tensor/layout.h"

namespace lanewise::cpu {

// Reads the view's elements from the row-major index `first` on.
void Gather(CopyRun copy, size_t size, const std::byte* buffer, const Shape& shape,
            const Layout& layout, int64_t first, int64_t count, std::byte* out);

// Like Gather, from a buffer whose elements are their own numbers in int64.
void GatherOffsets(const Shape& shape, const Layout& layout, int64_t first, int64_t count,
                   std::byte* out);

// out[i * out_stride] = in[i * in_stride].
void CopyStrided(size_t size, const std::byte* in, int64_t in_stride, int64_t count, std::byte* out,
                 int64_t out_stride);

// Copies a block whose columns are far apart into rows that are `pitch` elements apart.
void GatherBlock(Transpose transpose, size_t size, const std::byte* corner, const Block& block,
                 std::byte* out, int64_t pitch);

struct Table {
  const std::byte* elements;
  int64_t count;
};

// out[i] = table[indices[i]], or 0 where `mask`, if there is one, is 0. A step of 0 repeats the
// first index or mask. Returns whether an index that was used is out of range.
bool Take(size_t size, Table table, const int64_t* indices, int64_t index_step,
          const std::byte* mask, int64_t mask_step, int64_t count, std::byte* out);

}  // namespace lanewise::cpu
