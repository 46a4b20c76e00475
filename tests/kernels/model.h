// Plain models of indexing, one element at a time, for the executors to be compared with.
#pragma once

#include <cstring>
#include <functional>

#include "tests/kernels/fixture.h"

namespace lanewise::test {

inline Shape CoordinatesOf(int64_t index, const Shape& shape) {
  Shape coordinates(shape.size());
  for (size_t i = shape.size(); i-- > 0; index /= shape[i]) coordinates[i] = index % shape[i];
  return coordinates;
}

// The row-major index in `shape`, which is broadcast to the rank of `coordinates`.
inline int64_t IndexAt(const Shape& coordinates, const Shape& shape) {
  int64_t index = 0;
  for (size_t i = 0; i < shape.size(); ++i) {
    index = index * shape[i] + coordinates[coordinates.size() - shape.size() + i] % shape[i];
  }
  return index;
}

// A tensor whose element at some coordinates is that of `source` at `from(coordinates)`.
inline Tensor Reindexed(const Tensor& source, Shape shape,
                        const std::function<Shape(Shape)>& from) {
  Tensor result = *Tensor::OnHost({source.spec.dtype, std::move(shape)});
  const size_t size = SizeOf(source.spec.dtype);
  for (int64_t i = 0; i < result.spec.elements(); ++i) {
    const int64_t index = IndexAt(from(CoordinatesOf(i, result.spec.shape)), source.spec.shape);
    std::memcpy(result.buffer.data() + i * size, source.buffer.data() + index * size, size);
  }
  return result;
}

inline Tensor Expanded(const Tensor& source, Shape shape) {
  return Reindexed(source, std::move(shape), [](Shape coordinates) { return coordinates; });
}

inline Tensor Flipped(const Tensor& source, size_t dimension) {
  return Reindexed(source, source.spec.shape, [&](Shape at) {
    at[dimension] = source.spec.shape[dimension] - 1 - at[dimension];
    return at;
  });
}

inline Tensor Transposed(const Tensor& source, size_t a, size_t b) {
  const auto swapped = [&](Shape values) {
    std::swap(values[a], values[b]);
    return values;
  };
  return Reindexed(source, swapped(source.spec.shape), swapped);
}

inline Tensor Deinterleaved(const Tensor& source, int first) {
  Shape shape = source.spec.shape;
  shape.back() = (shape.back() + 1 - first) / 2;
  return Reindexed(source, shape, [&](Shape at) {
    at.back() = 2 * at.back() + first;
    return at;
  });
}

}  // namespace lanewise::test
