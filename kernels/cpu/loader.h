// Finds the elements of one of a pass's loads.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "kernels/cpu/target.h"
#include "kernels/expr/plan.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cpu {

inline constexpr auto kTileLanes = static_cast<int64_t>(kMaxLanes);

// A run of elements short enough that a pass's values stay in the L1 cache.
struct Tile {
  // Otherwise loops reach beyond it, so loads and stores go through registers.
  bool IsWhole() const { return count == padded; }

  int64_t first;  // A row-major index, which is at `row` and `column`.
  int64_t count;
  int64_t padded;  // The count that loops are given.
  int64_t row;
  int64_t column;
};

// A tile's elements lie side by side somewhere, or have to be copied.
class Loader {
 public:
  Loader(const Target& target, const expr::PassPlan& planned, size_t load,
         absl::Span<const Buffer> slots);

  // The buffer, if the elements are its own in their order; otherwise null.
  const std::byte* dense() const { return is_dense_ ? buffer_ : nullptr; }

  // Null unless the elements lie side by side.
  const std::byte* InPlace(const Tile& tile) const {
    return window_ != nullptr ? window_ + (tile.first - window_first_) * size_ : InRow(tile);
  }

  void Copy(int64_t first, int64_t count, std::byte* out) const;

  // For a load that changes only between rows: the element of each of `count` from `row` on.
  void CopyColumn(int64_t row, int64_t count, std::byte* out) const;

  // Has InPlace find them in `elements`, which start at index `first`, until further notice.
  void Redirect(const std::byte* elements, int64_t first) {
    window_ = elements;
    window_first_ = first;
  }

 private:
  const std::byte* InRow(const Tile& tile) const;
  void Copy(const Shape& shape, const Layout& layout, int64_t first, int64_t count,
            std::byte* out) const;

  const expr::PassPlan* planned_;
  const Layout* layout_;
  const std::byte* buffer_;  // Null for an index.
  int64_t size_;             // Of an element.
  CopyRun copy_;
  bool is_dense_;
  // If not null, the elements from index `window_first_` on.
  const std::byte* window_;
  int64_t window_first_ = 0;
};

}  // namespace lanewise::cpu
