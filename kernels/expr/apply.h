// Types one use of a formula: promotes its operands, and makes literals meet their dtype.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

// The dtype that the operands promote to for `op`, if there is one.
std::optional<DType> CommonType(const Graph& graph, const ops::Op& op,
                                absl::Span<const Value> operands);

// Adds the op to the graph, with the conversions before and after it. Of literals alone it gives a
// literal.
absl::StatusOr<Value> Apply(const Call& call, const ops::Op& op, DType common,
                            absl::Span<const Value> operands);

// A tensor or literal as a node of `dtype`. Fails for an integer literal that would wrap.
absl::StatusOr<NodeId> NodeAs(const Call& call, const Value& value, DType dtype);

}  // namespace lanewise::expr
