// The instruction sets that the loops are compiled for, and the choice among them.
#pragma once

#include <bit>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/cpu/loop.h"
#include "kernels/cpu/runs.h"
#include "kernels/ops/op.h"

namespace lanewise::cpu {

class Target {
 public:
  // Those that this CPU runs, fastest first. The last is "portable".
  static absl::Span<const Target> Supported();

  // The supported target of that name, or the fastest for "auto".
  static absl::StatusOr<const Target*> Named(std::string_view name);

  Target(std::string_view name, absl::Span<const FamilyLoops* const> families,
         const CastLoops& casts, const CopyRuns& runs, const Reductions& reductions);

  std::string_view name() const { return name_; }

  // About how many float32 elements a formula gets through in the time of one.
  double float_lanes() const;

  // Null unless `op` has a formula that computes in that dtype.
  Loop OpLoop(const ops::Op& op, DType compute) const;

  // Null unless `op` ConvertsHalves.
  Loop HalvesLoop(const ops::Op& op) const;

  // `combine` and `dtype` are those of a reducing store.
  ReduceRows Reducer(const ops::Op& combine, DType dtype) const;

  // Null unless the conversion is direct.
  Loop CastLoop(DType from, DType to) const { return (*casts_)[IndexOf(from)][IndexOf(to)]; }

  CopyRun Copier(size_t element_size) const { return (*runs_)[std::countr_zero(element_size)]; }

 private:
  std::string_view name_;
  std::vector<OpLoops> rows_;
  const CastLoops* casts_;
  const CopyRuns* runs_;
  const Reductions* reductions_;
};

}  // namespace lanewise::cpu
