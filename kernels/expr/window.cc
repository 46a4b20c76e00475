#include "kernels/expr/window.h"

#include <algorithm>

namespace lanewise::expr {

bool HasWindows(const Plan& plan) {
  if (plan.passes.size() != 1 || !plan.temporaries().empty()) return false;
  const std::vector<Store>& stores = plan.passes[0].pass->stores;
  return stores.size() == plan.outputs().size() && stores[0].step == 1 &&
         stores[0].combine == nullptr;
}

bool IsReadInOrder(const Plan& plan, Slot input) {
  const PassPlan& planned = plan.passes[0];
  if (std::ranges::contains(planned.pass->tables, input) ||
      plan.slots[input].elements() != planned.elements) {
    return false;
  }
  for (size_t i = 0; i < planned.layouts.size(); ++i) {
    if (planned.load_slots[i] == input &&
        planned.layouts[i].AccessOver(planned.shape) != Access::kDense) {
      return false;
    }
  }
  return true;
}

Plan WindowOf(const Plan& plan, absl::Span<const Slot> cut, int64_t first, int64_t most) {
  const PassPlan& whole = plan.passes[0];
  // A range of the outermost dimension of which one index fits.
  size_t dimension = 0;
  while (whole.PitchOf(dimension) > most) ++dimension;
  const int64_t pitch = whole.PitchOf(dimension);
  const int64_t size = whole.shape[dimension];

  Plan window = plan;
  PassPlan& part = window.passes[0];
  part.shape.erase(part.shape.begin(), part.shape.begin() + dimension);
  part.shape[0] = std::min(most / pitch, size - first / pitch % size);
  part.elements = part.shape[0] * pitch;
  for (size_t i = 0; i < part.layouts.size(); ++i) {
    Layout& layout = part.layouts[i];
    const bool is_cut = std::ranges::contains(cut, part.load_slots[i]);
    layout.offset = is_cut ? 0 : layout.OffsetAt(whole.shape, first);
    layout.strides.erase(layout.strides.begin(), layout.strides.begin() + dimension);
  }
  for (const Slot slot : cut) window.slots[slot].shape = {part.elements};
  for (const Slot slot : part.store_slots) window.slots[slot].shape = {part.elements};
  return window;
}

}  // namespace lanewise::expr
