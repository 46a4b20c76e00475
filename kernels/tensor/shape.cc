#include "kernels/tensor/shape.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace lanewise {

absl::StatusOr<int64_t> CheckedElementCount(absl::Span<const int64_t> shape) {
  if (shape.size() > kMaxRank) {
    return absl::ResourceExhaustedError(
        absl::StrCat("rank ", shape.size(), " is over the limit of ", kMaxRank));
  }
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    return absl::InvalidArgumentError(
        absl::StrCat("shape ", ShapeText(shape), " has a negative size"));
  }
  // The other sizes of an empty shape must stay clear of overflow too: they make its strides.
  int64_t nonzero = 1;
  for (const int64_t size : shape) {
    if (size != 0 && __builtin_mul_overflow(nonzero, size, &nonzero)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the size of shape ", ShapeText(shape), " overflows 64 bits"));
    }
  }
  const int64_t count = std::ranges::contains(shape, 0) ? 0 : nonzero;
  if (count > kMaxElements || nonzero > kMaxElements << 24) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "shape ", ShapeText(shape), " is over the limit of ", kMaxElements, " elements"));
  }
  return count;
}

int64_t ElementCount(absl::Span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

bool Broadcast(const Shape& other, Shape& shape) {
  if (shape.size() < other.size()) shape.insert(shape.begin(), other.size() - shape.size(), 1);
  const size_t skipped = shape.size() - other.size();
  for (size_t i = 0; i < other.size(); ++i) {
    int64_t& size = shape[skipped + i];
    if (size == 1) size = other[i];
    if (size != other[i] && other[i] != 1) return false;
  }
  return true;
}

Strides RowMajorStrides(const Shape& shape) {
  Strides strides(shape.size());
  int64_t stride = 1;
  for (size_t i = shape.size(); i-- > 0;) {
    strides[i] = stride;
    stride *= shape[i];
  }
  return strides;
}

std::string ShapeText(absl::Span<const int64_t> shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ", "), "]");
}

}  // namespace lanewise
