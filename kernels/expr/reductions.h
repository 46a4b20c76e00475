// Types sum, mean, amax, amin, any and all.
#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

// `arguments` are the input, dim and keepdim.
absl::StatusOr<Value> ApplyReduction(const Call& call, ops::Builtin builtin,
                                     absl::Span<const Value> arguments);

}  // namespace lanewise::expr
