// Types the ops that are not a formula of elements: conversions, views, ranges and gathers.
#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

// `arguments` has a value for each parameter of the row's form.
absl::StatusOr<Value> ApplyBuiltin(const Call& call, ops::Builtin builtin,
                                   absl::Span<const Value> arguments);

}  // namespace lanewise::expr
