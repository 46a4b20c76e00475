#include "kernels/expr/reductions.h"

#include <cmath>
#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/expr/apply.h"
#include "kernels/expr/resolve.h"
#include "kernels/ops/table.h"

namespace lanewise::expr {
namespace {

using ops::Builtin;

struct Recipe {
  std::string_view combine;  // The op that joins two values.
  DType accumulator;
  DType result;
  Number identity;
  std::optional<Number> of_nothing;
};

Recipe RecipeFor(Builtin builtin, DType dtype) {
  const bool whole = CategoryOf(dtype) < Category::kFloat;
  if (builtin == Builtin::kAny) return {"maximum", DType::kBool, DType::kBool, false, false};
  if (builtin == Builtin::kAll) return {"minimum", DType::kBool, DType::kBool, true, true};
  if (builtin == Builtin::kAmax || builtin == Builtin::kAmin) {
    const bool largest = builtin == Builtin::kAmax;
    Number identity = largest ? -HUGE_VAL : HUGE_VAL;
    if (whole) identity = dtype == DType::kBool ? Number(!largest) : EndOfRange(dtype, largest);
    return {largest ? "maximum" : "minimum", ComputeTypeOf(dtype), dtype, identity, std::nullopt};
  }
  if (whole) dtype = builtin == Builtin::kMean ? DType::kFloat64 : DType::kInt64;
  // Adding -0 changes nothing, not even a -0.
  return {"add", ComputeTypeOf(dtype), dtype, std::complex(-0.0, -0.0), int64_t{0}};
}

const ops::Op* RowFor(std::string_view name, DType dtype) {
  for (const ops::Form& form : ops::FindFunction(name)->forms) {
    if (form.op->arity() == 2 && form.op->dtypes.Contains(dtype)) return form.op;
  }
  return nullptr;
}

absl::StatusOr<Node::Reduction> ReductionIn(const Call& call, size_t rank, const Value& dim,
                                            const Value& keepdim) {
  if (!keepdim.IsLiteral() || keepdim.dtype != DType::kBool) {
    return call.Error(" needs True or False for keepdim");
  }
  Node::Reduction reduction{.keep_dimensions = std::get<bool>(keepdim.number)};
  if (dim.kind == Value::Kind::kNone) return reduction;
  const std::optional<int64_t> given = (dim.items.size() == 1 ? dim.items[0] : dim).AsInteger();
  if (given != -1 && given != std::max<int64_t>(rank, 1) - 1) {
    return call.Error(" reduces everything, or the last dimension with dim=-1; for ",
                      call.Describe(dim), ", transpose first");
  }
  reduction.last_only = rank > 0;
  return reduction;
}

}  // namespace

absl::StatusOr<Value> ApplyReduction(const Call& call, Builtin builtin,
                                     absl::Span<const Value> arguments) {
  const Value& input = arguments[0];
  const bool ordered = builtin == Builtin::kAmax || builtin == Builtin::kAmin;
  if (!input.IsNumeric() || (ordered && CategoryOf(input.dtype) == Category::kComplex)) {
    return call.Error(" does not take ", call.Describe(input));
  }
  Graph& graph = call.graph;
  const Recipe recipe = RecipeFor(builtin, input.dtype);
  ABSL_ASSIGN_OR_RETURN(const NodeId values, NodeAs(call, input, recipe.accumulator));
  const size_t rank = graph[values].rank;
  Node node{.kind = Node::Kind::kReduce,
            .dtype = recipe.accumulator,
            .operands = {values},
            .op = RowFor(recipe.combine, recipe.accumulator),
            .head = call.head};
  ABSL_ASSIGN_OR_RETURN(node.reduction, ReductionIn(call, rank, arguments[1], arguments[2]));
  WriteElement(node.dtype, recipe.identity, node.constant.data());
  if (recipe.of_nothing) node.integers = {graph.Constant(*recipe.of_nothing, node.dtype)};
  const bool last_only = node.reduction.last_only;
  node.rank = node.reduction.keep_dimensions ? rank : last_only ? rank - 1 : 0;
  Value result = Value::Tensor(graph, graph.Add(std::move(node)));
  if (builtin == Builtin::kMean) {
    const NodeId count = graph.Add({.kind = Node::Kind::kCount,
                                    .dtype = DType::kInt64,
                                    .integers = {values},
                                    .reduction = {last_only}});
    ABSL_ASSIGN_OR_RETURN(result, CallOp(call, "div", {{result}, {Value::Tensor(graph, count)}}));
  }
  return Value::Tensor(graph, graph.Cast(result.node, recipe.result));
}

}  // namespace lanewise::expr
