// Decides how a pass runs on tiles: their size, each instruction's loop, and what is computed less
// often than for each tile.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "kernels/cpu/loader.h"
#include "kernels/cpu/target.h"
#include "kernels/expr/plan.h"

namespace lanewise::cpu {

struct Step {
  bool RunsForEachTile() const { return kept == 0 && !is_chained; }

  const expr::Instruction* instruction = nullptr;
  absl::Span<const int> operands;  // Of its loop.
  size_t size = 0;                 // Of an element.
  CopyRun copy = nullptr;
  Loop loop = nullptr;
  Variation variation;
  // If it is computed just once: how many elements of it, into scratch of its own.
  int64_t kept = 0;
  bool is_chained = false;  // Then its user's loop computes it.
  int store = -1;           // One that the result may be written to directly.

  // For whoever runs it.
  std::byte* scratch = nullptr;
  Operand value;  // For the current tile.
};

struct Schedule {
  absl::InlinedVector<Step, 8> steps;  // One for each instruction.
  int64_t register_elements = 0;
  int64_t tile_elements = 0;
  // Whether runs should stay in one row. Short rows are otherwise cheaper to copy into full tiles.
  bool prefers_rows = false;
  // If the pass is one loop over a matrix and a column: its step, which can be called row by row.
  int row_loop = -1;
};

// For runs of about `elements` in all.
Schedule MakeSchedule(const Target& target, const expr::PassPlan& planned,
                      absl::Span<const Loader> loaders, int64_t elements);

}  // namespace lanewise::cpu
