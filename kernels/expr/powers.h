// Quicker ways to powers than their own rows.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

// Computes common literal powers with arithmetic, which is many times quicker than pow.
// Nothing if `base ** exponent`, in the dtype `common`, has no such shortcut.
std::optional<absl::StatusOr<Value>> SimplePower(const Call& call, DType common, const Value& base,
                                                 const Value& exponent);

// ldexp, whose row is `op`, as exp2 and then the next row, with the same bits. Back ends then
// compute the power once for exponents that repeat. Nothing where the row itself is as quick.
std::optional<absl::StatusOr<Value>> LdexpInTwoSteps(const Call& call, const ops::Op& op,
                                                     DType common, const Value& x,
                                                     const Value& exponent);

}  // namespace lanewise::expr
