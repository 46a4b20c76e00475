// Runs a pass's code on tiles: runs of elements short enough that its values stay in the L1 cache.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "kernels/cpu/target.h"
#include "kernels/expr/plan.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cpu {

// For one thread, which may have one at a time.
class TileRunner {
 public:
  // `slots` are in host memory. Computes what is the same for all elements.
  TileRunner(const Target& target, const expr::PassPlan& planned, absl::Span<const Buffer> slots);

  // Computes and stores the `count` elements from the row-major index `first` on. `in_one_row`
  // lets it read strided loads in place.
  void Run(int64_t first, int64_t count, bool in_one_row);

  // Has load number `load` read from `elements`, which start at index `first`, until further
  // notice. Only for runs of at least kMaxLanes elements.
  void Redirect(size_t load, const std::byte* elements, int64_t first) {
    redirects_[load] = {elements, first};
  }

  // Has the pass's one store write to `out`, which starts at index `first`, until further notice.
  void RedirectStore(std::byte* out, int64_t first) {
    sink_ = out;
    sink_first_ = first;
  }

  // The instruction that found a fault, if any did. Nothing runs after it.
  const expr::Instruction* fault() const { return fault_; }

 private:
  struct Tile {
    int64_t first;
    int64_t count;
    // `count` rounded up to kMaxLanes. Unless they are equal, loads and stores go through
    // registers.
    int64_t padded;
    bool in_one_row;
  };

  // An instruction, with all that does not change from tile to tile.
  struct Step {
    const expr::Instruction* instruction = nullptr;
    size_t size = 0;  // Of an element.
    CopyRun copy = nullptr;
    Loop loop = nullptr;
    Access access = Access::kUniform;  // Of a load.
    bool invariant = false;
    // Whether a load is one row over and over. `period` then holds that for all tiles.
    bool periodic = false;
    std::byte* period = nullptr;
    std::byte* scratch = nullptr;
    int store = -1;  // One that the result may be written to directly.
    Operand value;   // For the current tile.
  };

  struct Redirection {
    const std::byte* elements = nullptr;
    int64_t first = 0;
  };

  Step MakeStep(const Target& target, const expr::Instruction& instruction);
  Loop LoopOf(const Target& target, const expr::Instruction& instruction) const;
  bool ReadsMemory(const Step& step) const;
  void ChooseTile();
  bool IsPeriodic(const Step& step) const;
  size_t OwnBytes(const Step& step) const;
  void AssignScratch();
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
  int64_t register_elements_ = 0;
  int64_t tile_elements_ = 0;
  absl::InlinedVector<Step, 8> steps_;
  absl::InlinedVector<Redirection, 4> redirects_;
  std::byte* sink_ = nullptr;
  int64_t sink_first_ = 0;
  const expr::Instruction* fault_ = nullptr;
};

}  // namespace lanewise::cpu
