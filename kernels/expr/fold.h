// Folds an op of literals into a literal, with the formulas that tensors get.
#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

// `common` is bool, int64, uint64, float64 or complex128. Integers fold exactly or fail.
absl::StatusOr<Value> Fold(const Call& call, const ops::Op& op, DType common,
                           absl::Span<const Value> literals);

}  // namespace lanewise::expr
