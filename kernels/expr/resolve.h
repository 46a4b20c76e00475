// Finds the row of the op table that a call means, and applies it.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

struct Argument {
  Value value;
  std::string_view keyword;
};

// Takes the first form of `call.name` whose parameters and dtypes fit.
absl::StatusOr<Value> ResolveCall(const Call& call, absl::Span<const Argument> arguments);

// `call`'s position, with another op: for builtins that are made of ops.
absl::StatusOr<Value> CallOp(Call call, std::string_view name,
                             absl::Span<const Argument> arguments);

}  // namespace lanewise::expr
