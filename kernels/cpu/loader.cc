#include "kernels/cpu/loader.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "kernels/cpu/move.h"

namespace lanewise::cpu {

Loader::Loader(const Target& target, const expr::PassPlan& planned, size_t load,
               absl::Span<const Buffer> slots)
    : planned_(&planned),
      layout_(&planned.layouts[load]),
      buffer_(planned.pass->loads[load].is_index ? nullptr
                                                 : slots[planned.load_slots[load]].data()),
      size_(static_cast<int64_t>(SizeOf(planned.pass->loads[load].dtype))),
      copy_(target.Copier(size_)),
      variation_{
          layout_->strides.back() != 0,
          std::any_of(layout_->strides.begin(), layout_->strides.end() - 1, std::identity())},
      is_dense_(layout_->AccessOver(planned.shape) == Access::kDense),
      window_(dense()) {}

bool Loader::IsUniformOver(const Tile& tile) const {
  return !variation_.along_rows && (tile.in_one_row || !variation_.between_rows);
}

const std::byte* Loader::Element(int64_t index, std::byte* room) const {
  const int64_t offset = layout_->OffsetAt(planned_->shape, index);
  if (buffer_ != nullptr) return buffer_ + offset * size_;
  std::memcpy(room, &offset, sizeof(offset));
  return room;
}

const std::byte* Loader::InPlace(const Tile& tile) const {
  if (buffer_ == nullptr || !tile.IsWhole()) return nullptr;
  if (window_ != nullptr) return window_ + (tile.first - window_first_) * size_;
  if (!tile.in_one_row || layout_->strides.back() != 1) return nullptr;
  return buffer_ + layout_->OffsetAt(planned_->shape, tile.first) * size_;
}

void Loader::Spread(int64_t row, int64_t rows, std::byte* out) const {
  const int64_t stride = layout_->strides[0];
  copy_(buffer_ + (layout_->offset + row * stride) * size_, {rows, kTileLanes, stride, 0}, out);
}

void Loader::Copy(int64_t first, int64_t count, std::byte* out) const {
  if (buffer_ == nullptr) return GatherOffsets(planned_->shape, *layout_, first, count, out);
  Gather(copy_, size_, buffer_, planned_->shape, *layout_, first, count, out);
}

}  // namespace lanewise::cpu
