// Evaluates an expression's terms into a typed graph.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/parser.h"
#include "kernels/expr/signature.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

struct TypedExpression {
  std::vector<Node> nodes;  // The inputs come first, in the signature's order.
  std::vector<NodeId> outputs;
};

absl::StatusOr<TypedExpression> Type(const Source& source, absl::Span<const Term> terms,
                                     const Signature& signature, ScalarEvaluator evaluate);

}  // namespace lanewise::expr
