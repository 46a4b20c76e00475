// Applies a formula to single values, for the compiler to fold literals with.
#pragma once

#include <optional>

#include "absl/types/span.h"
#include "kernels/expr/graph.h"

namespace lanewise::cpu {

// An expr::ScalarEvaluator.
std::optional<expr::Element> EvaluateScalar(const ops::Op& op, DType compute,
                                            absl::Span<const expr::Element> operands);

}  // namespace lanewise::cpu
