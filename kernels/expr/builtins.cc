#include "kernels/expr/builtins.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/numeric/int128.h"
#include "absl/status/status_macros.h"
#include "kernels/expr/apply.h"
#include "kernels/expr/limits.h"
#include "kernels/expr/reductions.h"
#include "kernels/expr/resolve.h"
#include "kernels/tensor/promotion.h"
#include "kernels/tensor/shape.h"

namespace lanewise::expr {
namespace {

using Arguments = absl::Span<const Value>;
using Dimensions = decltype(Node::integers);
using Typed = absl::StatusOr<Value>;

absl::StatusOr<NodeId> TensorIn(const Call& call, const Value& value) {
  if (!value.IsNumeric()) return call.Error(" needs a tensor, not ", call.Describe(value));
  return NodeAs(call, value, value.dtype);
}

absl::StatusOr<DType> DTypeIn(const Call& call, const Value& value) {
  if (value.kind == Value::Kind::kDType) return value.dtype;
  if (const std::optional<DType> named = DTypeNamed(value.text)) return *named;
  return call.Error(" needs a dtype such as float32, not ", call.Describe(value));
}

// Distinct dimensions of `tensor`, counted from the front.
absl::StatusOr<Dimensions> DimensionsIn(const Call& call, const Value& tensor, Arguments values) {
  const auto rank = static_cast<int64_t>(tensor.IsTensor() ? call.graph[tensor.node].rank : 0);
  Dimensions dimensions;
  for (const Value& value : values) {
    const std::optional<int64_t> dimension = value.AsInteger();
    if (!dimension || *dimension < -rank || *dimension >= rank) {
      return call.Error(": ", call.Describe(value), " is no dimension of ", call.Describe(tensor),
                        ", which has rank ", rank);
    }
    dimensions.push_back((*dimension + rank) % rank);
  }
  return dimensions;
}

absl::StatusOr<Dimensions> DistinctDimensionsIn(const Call& call, const Value& tensor,
                                                const Value& list) {
  const Arguments values = list.IsSequence() ? Arguments(list.items) : Arguments(&list, 1);
  ABSL_ASSIGN_OR_RETURN(Dimensions dimensions, DimensionsIn(call, tensor, values));
  for (const int64_t dimension : dimensions) {
    if (std::ranges::count(dimensions, dimension) > 1) {
      return call.Error(" names dimension ", dimension, " twice");
    }
  }
  return dimensions;
}

Typed AddView(const Call& call, Node::Kind kind, const Value& tensor, Dimensions integers) {
  ABSL_ASSIGN_OR_RETURN(const NodeId input, TensorIn(call, tensor));
  return Value::Tensor(call.graph, call.graph.Add({.kind = kind,
                                                   .dtype = tensor.dtype,
                                                   .operands = {input},
                                                   .integers = std::move(integers)}));
}

Typed To(const Call& call, Arguments arguments) {
  const Value& input = arguments[0];
  ABSL_ASSIGN_OR_RETURN(const DType dtype, DTypeIn(call, arguments[1]));
  if (input.IsLiteral() && CategoryOf(input.dtype) == Category::kInteger) {
    ABSL_ASSIGN_OR_RETURN(const NodeId constant, NodeAs(call, input, dtype));
    return Value::Tensor(call.graph, constant);
  }
  ABSL_ASSIGN_OR_RETURN(const NodeId node, TensorIn(call, input));
  return Value::Tensor(call.graph, call.graph.Cast(node, dtype));
}

Typed Bitcast(const Call& call, Arguments arguments) {
  ABSL_ASSIGN_OR_RETURN(NodeId node, TensorIn(call, arguments[0]));
  ABSL_ASSIGN_OR_RETURN(const DType dtype, DTypeIn(call, arguments[1]));
  if (SizeOf(dtype) != SizeOf(arguments[0].dtype)) {
    return call.Error(" needs a dtype as wide as that of ", call.Describe(arguments[0]), ", not ",
                      NameOf(dtype));
  }
  // Among integers and bool, a conversion keeps the bits.
  if (std::max(CategoryOf(dtype), CategoryOf(arguments[0].dtype)) > Category::kInteger) {
    node = call.graph.Add({.kind = Node::Kind::kBitcast, .dtype = dtype, .operands = {node}});
  }
  return Value::Tensor(call.graph, call.graph.Cast(node, dtype));
}

// The number of steps from `start` that stay before `stop`; NaN if there is no such number.
double StepCount(const Value& start, const Value& stop, const Value& step, bool whole) {
  if (!whole) {
    const auto real = [](const Value& value) { return AsComplex(value.number).real(); };
    return std::isfinite(real(step)) ? std::ceil((real(stop) - real(start)) / real(step)) : NAN;
  }
  const absl::int128 stride = *step.AsInteger();
  const absl::int128 distance = absl::int128(*stop.AsInteger()) - *start.AsInteger();
  return static_cast<double>((distance + stride + (stride > 0 ? -1 : 1)) / stride);
}

// start + i * step in int64 or float64, then converted.
Typed Arange(const Call& call, Arguments arguments) {
  const bool stop_only = arguments.size() == 2;
  const Value start = stop_only ? Value::Literal(int64_t{0}) : arguments[0];
  const Value& stop = arguments[stop_only ? 0 : 1];
  const Value step = stop_only ? Value::Literal(int64_t{1}) : arguments[2];
  DType wide = DType::kInt64;
  for (const Value& value : {start, stop, step}) {
    if (!value.IsLiteral() || (value.dtype != DType::kInt64 && value.dtype != DType::kFloat64)) {
      return call.Error(" needs int64 or float literals, not ", call.Describe(value));
    }
    if (value.dtype == DType::kFloat64) wide = DType::kFloat64;
  }
  if (AsComplex(step.number) == 0.0) return call.Error(" needs a step other than 0");
  const double count = StepCount(start, stop, step, wide == DType::kInt64);
  if (!std::isfinite(count)) return call.Error(" needs finite arguments");
  if (count > kMaxElements) return OverLimit("the length of arange", kMaxElements, "elements");
  const auto length = static_cast<int64_t>(std::max(count, 0.0));

  DType dtype = wide;
  if (arguments.back().kind != Value::Kind::kNone) {
    ABSL_ASSIGN_OR_RETURN(dtype, DTypeIn(call, arguments.back()));
  }
  if (wide == DType::kInt64 && CategoryOf(dtype) <= Category::kInteger && length > 0) {
    const auto last =
        static_cast<int64_t>(absl::int128(length - 1) * *step.AsInteger() + *start.AsInteger());
    if (!Holds(dtype, start.number) || !Holds(dtype, last)) {
      return call.Error(": ", NameOf(dtype), " cannot hold its values");
    }
  }
  Graph& graph = call.graph;
  const NodeId index = graph.Add(
      {.kind = Node::Kind::kIndex, .dtype = DType::kInt64, .integers = {length}, .rank = 1});
  ABSL_ASSIGN_OR_RETURN(
      const Value values,
      CallOp(call, "add",
             {{start}, {Value::Tensor(graph, graph.Cast(index, wide))}, {step, "alpha"}}));
  return Value::Tensor(graph, graph.Cast(values.node, dtype));
}

Typed Flip(const Call& call, Arguments arguments) {
  ABSL_ASSIGN_OR_RETURN(Dimensions dimensions,
                        DistinctDimensionsIn(call, arguments[0], arguments[1]));
  return AddView(call, Node::Kind::kFlip, arguments[0], std::move(dimensions));
}

Typed Transpose(const Call& call, Arguments arguments) {
  ABSL_ASSIGN_OR_RETURN(const Dimensions pair,
                        DimensionsIn(call, arguments[0], arguments.subspan(1)));
  Dimensions order(call.graph[arguments[0].node].rank);
  std::ranges::iota(order, 0);
  std::swap(order[pair[0]], order[pair[1]]);
  return AddView(call, Node::Kind::kPermute, arguments[0], std::move(order));
}

Typed Permute(const Call& call, Arguments arguments) {
  ABSL_ASSIGN_OR_RETURN(const NodeId input, TensorIn(call, arguments[0]));
  ABSL_ASSIGN_OR_RETURN(Dimensions order, DistinctDimensionsIn(call, arguments[0], arguments[1]));
  if (order.size() != call.graph[input].rank) {
    return call.Error(" needs all ", call.graph[input].rank, " dimensions of ",
                      call.Describe(arguments[0]));
  }
  return AddView(call, Node::Kind::kPermute, arguments[0], std::move(order));
}

Typed Take(const Call& call, Arguments arguments) {
  const Value& index = arguments[1];
  const bool masked = arguments.size() > 2;
  Node node{.kind = Node::Kind::kTake, .dtype = arguments[0].dtype, .head = call.head};
  for (const Value& value : arguments.first(masked ? 3 : 2)) {
    ABSL_ASSIGN_OR_RETURN(node.operands.emplace_back(), TensorIn(call, value));
    node.operand_spans.push_back(value.span);
  }
  if (CategoryOf(index.dtype) != Category::kInteger || index.dtype == DType::kUint64) {
    return call.Error(" needs indices that int64 holds, not ", call.Describe(index));
  }
  if (masked && arguments[2].dtype != DType::kBool) {
    return call.Error(" needs a bool mask, not ", call.Describe(arguments[2]));
  }
  node.operands[1] = call.graph.Cast(node.operands[1], DType::kInt64);
  Value taken = Value::Tensor(call.graph, call.graph.Add(std::move(node)));
  if (!masked || arguments[3].kind == Value::Kind::kNone) return taken;
  taken.span = index.span;
  return CallOp(call, "where", {{arguments[2]}, {taken}, {arguments[3]}});
}

Typed Interleave(const Call& call, Arguments arguments) {
  absl::InlinedVector<PromotedOperand, 2> promoted;
  for (const Value& value : arguments) {
    ABSL_ASSIGN_OR_RETURN(const NodeId node, TensorIn(call, value));
    const Tier tier = call.graph[node].rank > 0 ? Tier::kDimensioned : Tier::kZeroDim;
    promoted.push_back({value.dtype, value.IsLiteral() ? Tier::kLiteral : tier});
  }
  const std::optional<DType> common = ResultType(promoted);
  if (!common) {
    return call.Error(" does not take the dtypes of ", call.Describe(arguments[0]), " and ",
                      call.Describe(arguments[1]));
  }
  Node node{.kind = Node::Kind::kInterleave, .dtype = *common, .rank = 1, .head = call.head};
  for (const Value& value : arguments) {
    ABSL_ASSIGN_OR_RETURN(node.operands.emplace_back(), NodeAs(call, value, *common));
    node.operand_spans.push_back(value.span);
  }
  return Value::Tensor(call.graph, call.graph.Add(std::move(node)));
}

Typed Deinterleave(const Call& call, Arguments arguments) {
  ABSL_RETURN_IF_ERROR(TensorIn(call, arguments[0]).status());
  if (!arguments[0].IsTensor() || call.graph[arguments[0].node].rank == 0) {
    return call.Error(" needs a tensor with a dimension, not ", call.Describe(arguments[0]));
  }
  const int64_t first = arguments[1].AsInteger().value_or(-1);
  if (first != 0 && first != 1) {
    return call.Error(" needs 0 or 1, not ", call.Describe(arguments[1]));
  }
  return AddView(call, Node::Kind::kDeinterleave, arguments[0], {first});
}

}  // namespace

absl::StatusOr<Value> ApplyBuiltin(const Call& call, ops::Builtin builtin, Arguments arguments) {
  switch (builtin) {
    case ops::Builtin::kTo:
      return To(call, arguments);
    case ops::Builtin::kBitcast:
      return Bitcast(call, arguments);
    case ops::Builtin::kArange:
      return Arange(call, arguments);
    case ops::Builtin::kFlip:
      return Flip(call, arguments);
    case ops::Builtin::kTranspose:
      return Transpose(call, arguments);
    case ops::Builtin::kPermute:
      return Permute(call, arguments);
    case ops::Builtin::kTake:
      return Take(call, arguments);
    case ops::Builtin::kInterleave:
      return Interleave(call, arguments);
    case ops::Builtin::kDeinterleave:
      return Deinterleave(call, arguments);
    default:
      return ApplyReduction(call, builtin, arguments);
  }
}

}  // namespace lanewise::expr
