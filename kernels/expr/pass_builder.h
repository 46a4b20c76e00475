// Builds the code of one pass: moves views down to the loads, orders the work, allocates registers.
#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/limits.h"
#include "kernels/expr/program.h"

namespace lanewise::expr {

// An op comes with its conversions and its constants.
inline constexpr size_t kMaxInstructions = 12 * kMaxOps;

inline absl::Status TooLargeExpanded() {
  return OverLimit("the expression, with its layout ops expanded,", kMaxOps, "ops");
}

struct PassResult {
  NodeId value = 0;
  Slot slot = kNoSlot;
  Store store;
};

// `homes` has, for each node, the slot that holds it already, or kNoSlot. Fails if views of shared
// values multiply the code beyond the limit on ops.
absl::StatusOr<Stage> BuildPass(absl::Span<const Node> nodes, absl::Span<const Slot> homes,
                                absl::Span<const PassResult> results);

}  // namespace lanewise::expr
