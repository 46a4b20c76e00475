// Where the elements of a strided view are in a buffer.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "kernels/tensor/shape.h"

namespace lanewise {

// How a sweep in row-major order meets the elements.
enum class Access : uint8_t {
  kUniform,  // Always the same one.
  kDense,    // One after the other, from the start of the buffer.
  kStrided,
};

// The element at index (i, j, ...) is number `offset + i * strides[0] + j * strides[1] + ...`.
struct Layout {
  // Row-major. Dimensions of size 1 get stride 0, so that they broadcast.
  static Layout Dense(const Shape& shape);

  // Adds dimensions of stride 0 in front.
  void BroadcastTo(size_t rank) { strides.insert(strides.begin(), rank - strides.size(), 0); }

  // Views one dimension from index `first` on, in steps of `step`.
  void Slice(size_t dimension, int64_t first, int64_t step) {
    offset += first * strides[dimension];
    strides[dimension] *= step;
  }

  // The number of the element at a row-major `index` into `shape`.
  int64_t OffsetAt(const Shape& shape, int64_t index) const;

  Access AccessOver(const Shape& shape) const;

  int64_t offset = 0;
  Strides strides;
};

// Drops dimensions of size 1, and merges neighbours that every layout steps through as one. The
// order of the elements stays, and so does at least one dimension.
void Coalesce(Shape& shape, absl::Span<Layout> layouts);

// values[order[0]], values[order[1]], ...
Shape Permuted(const Shape& values, absl::Span<const int64_t> order);

}  // namespace lanewise
