// Shapes, strides and broadcasting.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/tensor/dtype.h"

namespace lanewise {

inline constexpr size_t kMaxRank = 16;
// The most elements in a tensor, and the most elements times ops in an evaluation.
inline constexpr int64_t kMaxElements = int64_t{1} << 36;

using Shape = absl::InlinedVector<int64_t, 4>;
// In elements, one for each dimension. A broadcast dimension has 0, a flipped one a negative.
using Strides = absl::InlinedVector<int64_t, 4>;

// The number of elements of a shape from outside. Fails for a negative size, and beyond kMaxRank
// or kMaxElements.
absl::StatusOr<int64_t> CheckedElementCount(absl::Span<const int64_t> shape);

// The number of elements of a shape that CheckedElementCount accepts.
int64_t ElementCount(absl::Span<const int64_t> shape);

// Grows `shape` to what both broadcast to. False if there is no such shape.
bool Broadcast(const Shape& other, Shape& shape);

Strides RowMajorStrides(const Shape& shape);

// How many parts of `size` it takes to cover `count`.
constexpr int64_t CeilDivide(int64_t count, int64_t size) { return (count + size - 1) / size; }

// Such as "[2, 3]".
std::string ShapeText(absl::Span<const int64_t> shape);

// What a tensor is, without its elements.
struct TensorSpec {
  DType dtype = DType::kFloat64;
  Shape shape;

  int64_t elements() const { return ElementCount(shape); }
  size_t bytes() const { return static_cast<size_t>(elements()) * SizeOf(dtype); }

  friend bool operator==(const TensorSpec&, const TensorSpec&) = default;
};

}  // namespace lanewise
