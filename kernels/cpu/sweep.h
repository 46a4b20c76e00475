// Walks over a pass's shape in the order that suits its loads. Threads share a sweep by its units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/types/span.h"
#include "kernels/cpu/target.h"
#include "kernels/expr/plan.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cpu {

class TileRunner;

// Thread-safe. It refers to its arguments.
class Sweep {
 public:
  Sweep(const Target& target, const expr::PassPlan& planned, absl::Span<const Buffer> slots);

  // Runs of elements, blocks of them with a transposed load, or the groups of a reduction.
  int64_t units() const { return units_; }

  // Runs the units from `begin` to before `end`. Gives the instruction that found a fault, or null.
  const expr::Instruction* Run(int64_t begin, int64_t end) const;

 private:
  void RunGroups(TileRunner& runner, int64_t begin, int64_t end) const;
  void RunBlock(TileRunner& runner, int64_t unit) const;
  // Copies the block's part of each transposed load into rows, then runs those.
  void RunRows(TileRunner& runner, int64_t corner, int64_t height, int64_t width,
               int64_t row_pitch) const;

  const Target& target_;
  const expr::PassPlan& planned_;
  const absl::Span<const Buffer> slots_;
  // The dimension that a block's rows run through, if there are blocks.
  std::optional<size_t> row_dimension_;
  int64_t row_blocks_ = 1;
  int64_t column_blocks_ = 1;
  int64_t units_ = 0;
};

}  // namespace lanewise::cpu
