#include "kernels/cpu/prefetch.h"

#include <algorithm>

namespace lanewise::cpu {
namespace {

bool IsTileLoad(const Step& step) {
  return step.pace == Pace::kTile && step.instruction->kind == expr::Instruction::Kind::kLoad;
}

size_t TimeOf(const Step& step) {
  constexpr size_t kCostOfLoop = 4;
  return step.pace != Pace::kTile || IsTileLoad(step) ? 0 : step.instruction->cost + kCostOfLoop;
}

}  // namespace

void Fetch::Start(const Tile& tile) const {
  constexpr size_t kDistance = 2048;
  const std::byte* elements = loader->InPlace(tile);
  if (elements == nullptr) return;
  const size_t bytes = tile.count * element_size;
  const uintptr_t ahead = reinterpret_cast<uintptr_t>(elements) + std::max(kDistance, bytes);
  for (size_t at = from; at < std::min(to, bytes); at += kLineBytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the tensor's end.
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + at));
  }
}

std::vector<Fetch> PlanFetches(absl::Span<Step* const> steps, absl::Span<const Loader> loaders,
                               int64_t tile_elements) {
  std::vector<Fetch> fetches;
  size_t bytes = 0;
  size_t time = 0;
  for (const Step* step : steps) {
    bytes += IsTileLoad(*step) ? tile_elements * step->size : 0;
    time += TimeOf(*step);
  }
  auto before = steps.begin();
  size_t time_after = TimeOf(**before);
  size_t planned = 0;
  for (const Step* load : steps) {
    if (!IsTileLoad(*load)) continue;
    const Loader* loader = &loaders[load->instruction->index];
    for (size_t at = 0; at < tile_elements * load->size; at += kLineBytes, planned += kLineBytes) {
      while (time_after * bytes <= planned * time) time_after += TimeOf(**++before);
      if (at == 0 || fetches.back().before != *before) {
        fetches.push_back({*before, loader, load->size, at, at});
      }
      fetches.back().to += kLineBytes;
    }
  }
  return fetches;
}

}  // namespace lanewise::cpu
