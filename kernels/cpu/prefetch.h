// Fetches later tiles' operands into the cache while a tile is computed.
//
// The hardware alone does not: it sees each tensor only in one step's short bursts. And a core has
// room for few misses, so fetches that all start at once stall it. Each step starts a share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "kernels/cpu/loader.h"
#include "kernels/cpu/schedule.h"

namespace lanewise::cpu {

// Some of one load's bytes in a tile.
struct Fetch {
  // Does nothing unless the load reads the tile in place.
  void Start(const Tile& tile) const;

  const Step* before;
  const Loader* loader;
  size_t element_size;
  size_t from;
  size_t to;
};

// Spreads all loads' bytes over the other steps, by their costs. Fetches are in the steps' order.
std::vector<Fetch> PlanFetches(absl::Span<Step* const> steps, absl::Span<const Loader> loaders,
                               int64_t tile_elements);

}  // namespace lanewise::cpu
