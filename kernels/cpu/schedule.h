// Decides how a pass runs on tiles: their size, each instruction's loop, and what is computed less
// often than for each tile.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "kernels/cpu/loader.h"
#include "kernels/cpu/target.h"
#include "kernels/cpu/variation.h"
#include "kernels/expr/plan.h"

namespace lanewise::cpu {

// How often a step is computed.
enum class Pace : uint8_t {
  kNever,   // Its user's loop computes it, as the first op of a chain.
  kOnce,    // It is the same everywhere, or in every row.
  kColumn,  // It changes only between rows, so a vector computes it for many of them.
  kTile,
};

struct Step {
  Step(const Target& target, const expr::Pass& pass, const expr::Instruction& instruction);

  const expr::Instruction* instruction;
  absl::Span<const int> operands;  // Of its loop.
  size_t size;                     // Of an element.
  CopyRun copy;
  Loop loop;
  Variation variation;
  Pace pace = Pace::kTile;
  bool is_read_by_tiles = false;
  // How many of its elements outlast a tile, in scratch of its own.
  int64_t kept = 0;
  int store = -1;  // One that the result may be written to directly.

  // For whoever runs it.
  std::byte* tile_register = nullptr;
  std::byte* scratch = nullptr;
  std::byte* output = nullptr;  // Of `store`, or of a step that is a store.
  std::array<const Operand*, ops::kMaxOperands> inputs;
  Operand value;  // For the current tile.
};

struct Schedule {
  // The copies of a column's element that are kept for each row.
  int64_t SpreadOf(const Step& step) const { return by_rows ? UniformLanes(step.size) : 1; }

  absl::InlinedVector<Step, 8> steps;  // One for each instruction.
  int64_t register_elements = 0;
  int64_t tile_elements = 0;
  // Whether tiles stay in one row. Short rows are cheaper to copy into full tiles.
  bool by_rows = false;
  // Whether loops may then run on into the next row, which overwrites what they make of it.
  bool may_overreach = false;
  // Whether such a row is one tile, which differs from the last only in its addresses.
  bool repeats_rows = false;
  // For how many rows at a time columns are computed; 0 if there are none.
  int64_t column_rows = 0;
  // Whether the tensors are likely to come from memory, and too large to stay in any cache.
  bool prefetches = false;
  bool streams = false;
};

// Whether so many values that repeat one row are sure to be computed once in a long run.
bool HasRoomForRows(const expr::PassPlan& planned, int64_t count);

// For runs of about `elements` in all. With `in_blocks`, each is a short part of one row.
Schedule MakeSchedule(const Target& target, const expr::PassPlan& planned,
                      absl::Span<const Loader> loaders, int64_t elements, bool in_blocks);

}  // namespace lanewise::cpu
