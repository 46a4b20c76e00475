#include "kernels/tensor/layout.h"

#include <algorithm>

namespace lanewise {

Layout Layout::Dense(const Shape& shape) {
  Layout layout{.strides = RowMajorStrides(shape)};
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 1) layout.strides[i] = 0;
  }
  return layout;
}

int64_t Layout::OffsetAt(const Shape& shape, int64_t index) const {
  int64_t result = offset;
  for (size_t i = shape.size() - 1; i > 0; --i) {
    result += index % shape[i] * strides[i];
    index /= shape[i];
  }
  return result + index * strides[0];
}

Access Layout::AccessOver(const Shape& shape) const {
  if (std::ranges::all_of(strides, [](int64_t stride) { return stride == 0; })) {
    return Access::kUniform;
  }
  return offset == 0 && strides == RowMajorStrides(shape) ? Access::kDense : Access::kStrided;
}

void Coalesce(Shape& shape, absl::Span<Layout> layouts) {
  size_t last = 0;
  for (size_t next = 1; next < shape.size(); ++next) {
    if (shape[next] == 1) continue;
    const auto continues = [&](const Layout& layout) {
      return layout.strides[last] == layout.strides[next] * shape[next];
    };
    if (shape[last] == 1 || std::ranges::all_of(layouts, continues)) {
      shape[last] *= shape[next];
    } else {
      shape[++last] = shape[next];
    }
    for (Layout& layout : layouts) layout.strides[last] = layout.strides[next];
  }
  shape.resize(last + 1);
  for (Layout& layout : layouts) {
    layout.strides.resize(last + 1);
    // So that a request of one element is batched with longer ones.
    if (shape[last] == 1) layout.strides[last] = 1;
  }
}

Shape Permuted(const Shape& values, absl::Span<const int64_t> order) {
  Shape permuted;
  for (const int64_t index : order) permuted.push_back(values[index]);
  return permuted;
}

}  // namespace lanewise
