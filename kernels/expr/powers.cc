#include "kernels/expr/powers.h"

#include <algorithm>
#include <cmath>

#include "absl/status/status_macros.h"
#include "kernels/expr/apply.h"
#include "kernels/expr/resolve.h"
#include "kernels/math/wide_exp.h"
#include "kernels/ops/table.h"

namespace lanewise::expr {
namespace {

absl::StatusOr<Value> PowerOf(const Call& call, const Value& x, double exponent) {
  if (exponent == -1) return CallOp(call, "reciprocal", {{x}});
  if (exponent == 0.5) {
    const ops::Op& root = *std::ranges::find(ops::AllOps(), "HalfPower", &ops::Op::formula);
    return Apply(call, root, x.dtype, {x});
  }
  ABSL_ASSIGN_OR_RETURN(Value square, CallOp(call, "mul", {{x}, {x}}));
  if (exponent == 2) return square;
  return CallOp(call, "mul", {{square}, {x}});
}

absl::StatusOr<Value> RoundedPowerOf(const Call& call, DType common, NodeId base, double exponent) {
  Graph& graph = call.graph;
  // A cube takes two steps, between which a half type must not be rounded.
  const NodeId x = graph.Cast(base, exponent == 3 ? ComputeTypeOf(common) : common);
  ABSL_ASSIGN_OR_RETURN(const Value power, PowerOf(call, Value::Tensor(graph, x), exponent));
  return Value::Tensor(graph, graph.Cast(power.node, common));
}

// exp2, as the last step of ldexp takes it.
absl::StatusOr<Value> FactorOfLdexp(const Call& call, const Value& w) {
  ABSL_ASSIGN_OR_RETURN(Value power, CallOp(call, "exp2", {{w}}));
  if (CategoryOf(w.dtype) != Category::kComplex) return power;
  ABSL_ASSIGN_OR_RETURN(const Value real, CallOp(call, "real", {{w}}));
  ABSL_ASSIGN_OR_RETURN(const Value size, CallOp(call, "abs", {{real}}));
  ABSL_ASSIGN_OR_RETURN(const Value plain,
                        CallOp(call, "le", {{size}, {Value::Literal(int64_t{math::kPlainPower})}}));
  ABSL_ASSIGN_OR_RETURN(const Value angle, CallOp(call, "imag", {{w}}));
  ABSL_ASSIGN_OR_RETURN(const Value usable, CallOp(call, "logical_and", {{plain}, {angle}}));
  return CallOp(call, "where", {{usable}, {power}, {Value::Literal(std::nan(""))}});
}

}  // namespace

std::optional<absl::StatusOr<Value>> SimplePower(const Call& call, DType common, const Value& base,
                                                 const Value& exponent) {
  if (!base.IsTensor() || !exponent.IsLiteral()) return std::nullopt;
  const double power = AsComplex(exponent.number).real();
  if (CategoryOf(common) < Category::kFloat && power == 1) {
    return Value::Tensor(call.graph, call.graph.Cast(base.node, common));
  }
  if (CategoryOf(common) != Category::kFloat) return std::nullopt;
  if (power != 2 && power != 3 && power != -1 && power != 0.5) return std::nullopt;
  return RoundedPowerOf(call, common, base.node, power);
}

std::optional<absl::StatusOr<Value>> LdexpInTwoSteps(const Call& call, const ops::Op& op,
                                                     DType common, const Value& x,
                                                     const Value& exponent) {
  // The row itself is quick for whole exponents, and for real ones of a complex x.
  if (!x.IsTensor() || !exponent.IsTensor() || CategoryOf(exponent.dtype) != CategoryOf(common)) {
    return std::nullopt;
  }
  Graph& graph = call.graph;
  // A real row also binds a scalar, or each element of a column.
  const size_t rank = graph[exponent.node].rank;
  if (CategoryOf(common) == Category::kFloat && (rank == 0 || rank >= graph[x.node].rank)) {
    return std::nullopt;
  }
  const Value widened = Value::Tensor(graph, graph.Cast(exponent.node, ComputeTypeOf(common)));
  ABSL_ASSIGN_OR_RETURN(Value power, FactorOfLdexp(call, widened));
  power.span = exponent.span;
  return Apply(call, ops::AllOps()[ops::IndexOf(op) + 1], common, {x, exponent, power});
}

}  // namespace lanewise::expr
