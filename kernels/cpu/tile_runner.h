// Runs a pass's code, tile by tile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "kernels/cpu/loader.h"
#include "kernels/cpu/prefetch.h"
#include "kernels/cpu/schedule.h"
#include "kernels/cpu/target.h"
#include "kernels/expr/plan.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cpu {

// For one thread, which may have one at a time.
class TileRunner {
 public:
  // `slots` are in host memory; the rest is as for MakeSchedule. Computes what is the same for all
  // elements and, if that pays, what is the same in every row.
  TileRunner(const Target& target, const expr::PassPlan& planned, absl::Span<const Buffer> slots,
             int64_t elements, bool in_blocks);
  TileRunner(const TileRunner&) = delete;
  TileRunner& operator=(const TileRunner&) = delete;

  // Computes and stores the elements from the row-major index `first` to before `end`.
  void Run(int64_t first, int64_t end);

  Loader& loader(size_t load) { return loaders_[load]; }

  // Has the pass's one store write to `out`, which starts at index `first`, until further notice.
  void RedirectStore(std::byte* out, int64_t first);

  // The instruction that found a fault, if any did. No tile starts after it.
  const expr::Instruction* fault() const { return fault_; }

 private:
  void AssignScratch();
  void Connect(Step& step);
  void ComputeOnce(Step& step);
  void ComputeColumns(int64_t row);
  void RunTiles(const Tile& run, bool overreaches);
  void RunTile(const Tile& tile);
  void RepeatRow(int64_t rows);
  const std::byte* Compute(const Step& step, int64_t count, std::byte* out);
  const std::byte* Load(const Step& step, const Tile& tile) const;
  Operand ColumnOf(const Step& step, const Tile& tile) const;
  void Store(const Step& step, const Tile& tile) const;
  std::byte* Destination(const Step& step, const Tile& tile) const;

  const Streamer& streamer_;
  const expr::PassPlan& planned_;
  const expr::Pass& pass_;
  const absl::Span<const Buffer> slots_;
  const int64_t columns_;
  absl::InlinedVector<Loader, 4> loaders_;
  Schedule schedule_;
  absl::InlinedVector<Step*, 8> tile_steps_;  // Those with work to do for each tile.
  std::vector<Fetch> fetches_;
  // The rows for which the columns have been computed.
  int64_t first_row_ = 0;
  int64_t end_row_ = 0;
  int64_t output_first_ = 0;  // The index at which Step::output starts.
  const expr::Instruction* fault_ = nullptr;
};

}  // namespace lanewise::cpu
