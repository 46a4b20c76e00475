// Cuts an elementwise plan into windows: runs of its outputs' elements that are computed on their
// own, so that a tensor can pass through without ever being whole in memory.
#pragma once

#include <cstdint>

#include "kernels/expr/plan.h"

namespace lanewise::expr {

// Whether the plan is one elementwise pass that gives all its outputs.
bool HasWindows(const Plan& plan);

// Whether a window needs only the same run of this input. The others it needs whole.
bool IsReadInOrder(const Plan& plan, Slot input);

// The plan for at least 1 and at most `most` elements from the row-major index `first` on, which is
// 0 or the end of the window before. Its outputs, and the inputs in `cut`, hold just that run;
// those must be read in order.
Plan WindowOf(const Plan& plan, absl::Span<const Slot> cut, int64_t first, int64_t most);

}  // namespace lanewise::expr
