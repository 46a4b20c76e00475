// Ops that are calls of other ops.
#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

// For a row of ops::Builtin::kComposite, with an argument for each of its parameters.
absl::StatusOr<Value> ApplyComposite(const Call& call, const ops::Op& op,
                                     absl::Span<const Value> arguments);

}  // namespace lanewise::expr
