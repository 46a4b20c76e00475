// Runs a pass's code, tile by tile.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "kernels/cpu/loader.h"
#include "kernels/cpu/prefetcher.h"
#include "kernels/cpu/schedule.h"
#include "kernels/cpu/target.h"
#include "kernels/expr/plan.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cpu {

// For one thread, which may have one at a time.
class TileRunner {
 public:
  // `slots` are in host memory. Computes what is the same for all elements and, if that pays for
  // runs of about `elements` in all, what is the same in every row.
  TileRunner(const Target& target, const expr::PassPlan& planned, absl::Span<const Buffer> slots,
             int64_t elements);

  bool PrefersRows() const { return schedule_.prefers_rows; }

  // Computes and stores the `count` elements from the row-major index `first` on. `in_one_row`
  // lets it read strided loads in place.
  void Run(int64_t first, int64_t count, bool in_one_row);

  Loader& loader(size_t load) { return loaders_[load]; }

  // Has the pass's one store write to `out`, which starts at index `first`, until further notice.
  void RedirectStore(std::byte* out, int64_t first) {
    sink_ = out;
    sink_first_ = first;
  }

  // The instruction that found a fault, if any did. Nothing runs after it.
  const expr::Instruction* fault() const { return fault_; }

 private:
  void ChoosePrefetches();
  void AssignScratch();
  void RunTiles(int64_t first, int64_t count, bool in_one_row);
  void RunRowLoop(int64_t row, int64_t rows);
  void RunTile(const Tile& tile);
  void Execute(Step& step, const Tile& tile);
  Operand Compute(const Step& step, const Tile& tile);
  Operand Load(const Step& step, const Tile& tile) const;
  void Store(const Step& step, const Tile& tile) const;
  std::byte* StoreAddress(int store, size_t size, const Tile& tile) const;
  std::byte* Destination(const Step& step, const Tile& tile) const;
  static Operand Uniform(const Step& step, const std::byte* element);

  const expr::PassPlan& planned_;
  const expr::Pass& pass_;
  const absl::Span<const Buffer> slots_;
  absl::InlinedVector<Loader, 4> loaders_;
  Schedule schedule_;
  Prefetcher prefetcher_;
  std::byte* sink_ = nullptr;
  int64_t sink_first_ = 0;
  const expr::Instruction* fault_ = nullptr;
};

}  // namespace lanewise::cpu
