// Along which dimensions of a pass's shape its values change.
#pragma once

#include "absl/container/inlined_vector.h"
#include "kernels/expr/plan.h"

namespace lanewise::cpu {

struct Variation {
  bool IsInvariant() const { return !along_rows && !between_rows; }
  friend bool operator==(Variation, Variation) = default;
  void operator|=(Variation other) {
    along_rows |= other.along_rows;
    between_rows |= other.between_rows;
  }

  bool along_rows = false;  // The last dimension.
  bool between_rows = false;
};

// One for each instruction.
absl::InlinedVector<Variation, 32> VariationsOf(const expr::PassPlan& planned);

}  // namespace lanewise::cpu
