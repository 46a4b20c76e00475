// Folds an op of literals into a literal, with the formulas that tensors get.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

// `common` is bool, int64, uint64, float64 or complex128. Integers fold exactly or fail.
absl::StatusOr<Value> Fold(const Call& call, const ops::Op& op, DType common,
                           absl::Span<const Value> literals);

// A constant of the operand's shape, if `op` gives the same for all values of its dtype, as isnan
// does for integers. Then no pass reads or computes the operand for it.
std::optional<Value> FoldByDType(const Call& call, const ops::Op& op, const Value& operand);

}  // namespace lanewise::expr
