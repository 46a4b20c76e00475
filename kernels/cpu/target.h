// The instruction sets that the loops are compiled for, and the choice among them.
#pragma once

#include <bit>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/cpu/chains.h"
#include "kernels/cpu/loop.h"
#include "kernels/cpu/runs.h"
#include "kernels/ops/op.h"

namespace lanewise::cpu {

// A target's loops that belong to no row of the op table.
struct CommonLoops {
  const CastLoops* casts;
  const ChainLoops* chains;
  const CopyRuns* runs;
  const Transposes* transposes;
  const Reductions* reductions;
  const Streamer* streamer;
};

class Target {
 public:
  // Those that this CPU runs, fastest first. The last is "portable".
  static absl::Span<const Target> Supported();

  // The supported target of that name, or the fastest for "auto".
  static absl::StatusOr<const Target*> Named(std::string_view name);

  Target(std::string_view name, absl::Span<const FamilyLoops* const> families, CommonLoops common);

  std::string_view name() const { return name_; }

  // About how many float32 elements a formula gets through in the time of one.
  double float_lanes() const;

  // Null unless `op` has a formula that computes in that dtype.
  Loop OpLoop(const ops::Op& op, DType compute) const;

  // Null unless `op` ConvertsHalves.
  Loop HalvesLoop(const ops::Op& op, DType half) const;

  // `combine` and `dtype` are those of a reducing store.
  ReduceRows Reducer(const ops::Op& combine, DType dtype) const;

  // Null unless the conversion is direct.
  Loop CastLoop(DType from, DType to) const { return (*common_.casts)[IndexOf(from)][IndexOf(to)]; }

  Loop ChainLoop(DType dtype, size_t first, size_t second, size_t position) const {
    return (*common_.chains)[ChainIndex(first, second, position)][IndexOf(dtype)];
  }

  CopyRun Copier(size_t element_size) const {
    return (*common_.runs)[std::countr_zero(element_size)];
  }

  Transpose Transposer(size_t element_size) const {
    return (*common_.transposes)[std::countr_zero(element_size)];
  }

  const Streamer& streamer() const { return *common_.streamer; }

 private:
  std::string_view name_;
  std::vector<OpLoops> rows_;
  CommonLoops common_;
};

}  // namespace lanewise::cpu
