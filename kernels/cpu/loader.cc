#include "kernels/cpu/loader.h"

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
      is_dense_(layout_->AccessOver(planned.shape) == Access::kDense),
      window_(dense()) {}

const std::byte* Loader::InRow(const Tile& tile) const {
  if (buffer_ == nullptr || layout_->strides.back() != 1 ||
      tile.column + tile.count > planned_->shape.back()) {
    return nullptr;
  }
  return buffer_ + layout_->OffsetAt(planned_->shape, tile.first) * size_;
}

void Loader::Copy(int64_t first, int64_t count, std::byte* out) const {
  Copy(planned_->shape, *layout_, first, count, out);
}

void Loader::CopyColumn(int64_t row, int64_t count, std::byte* out) const {
  Shape shape = planned_->shape;
  Layout layout = *layout_;
  shape.pop_back();
  layout.strides.pop_back();
  Copy(shape, layout, row, count, out);
}

void Loader::Copy(const Shape& shape, const Layout& layout, int64_t first, int64_t count,
                  std::byte* out) const {
  if (buffer_ == nullptr) return GatherOffsets(shape, layout, first, count, out);
  Gather(copy_, size_, buffer_, shape, layout, first, count, out);
}

}  // namespace lanewise::cpu
