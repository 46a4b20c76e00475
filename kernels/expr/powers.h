// Computes common literal powers of floats with arithmetic, which is many times quicker than pow.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

// Nothing if `base ** exponent`, in the dtype `common`, has no such shortcut.
std::optional<absl::StatusOr<Value>> SimplePower(const Call& call, DType common, const Value& base,
                                                 const Value& exponent);

}  // namespace lanewise::expr
