#include "kernels/expr/apply.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "kernels/expr/fold.h"
#include "kernels/tensor/promotion.h"

namespace lanewise::expr {
namespace {

using ops::Role;

bool AllLiterals(absl::Span<const Value> operands) {
  return std::ranges::all_of(operands, &Value::IsLiteral);
}

bool Wraps(const Value& value, DType dtype) {
  return value.IsLiteral() && CategoryOf(dtype) == Category::kInteger &&
         !Holds(dtype, value.number);
}

bool IsNegative(const Value& literal) { return AsComplex(literal.number).real() < 0; }

PromotedOperand Promoted(const Graph& graph, const ops::Op& op, Role role, const Value& value) {
  const bool is_whole = CategoryOf(value.dtype) < Category::kFloat;
  if (value.IsLiteral()) {
    return {op.to_float && is_whole ? DType::kFloat64 : value.dtype, Tier::kLiteral};
  }
  const bool counts_in_full = graph[value.node].rank > 0 || (role == Role::kCompared && is_whole);
  return {value.dtype, counts_in_full ? Tier::kDimensioned : Tier::kZeroDim};
}

// Checks the operands that take no part in promotion.
absl::Status CheckRole(const Call& call, const ops::Op& op, Role role, const Value& value,
                       DType common) {
  if (role == Role::kCondition && value.dtype != DType::kBool) {
    return call.Error(" needs a bool condition, not ", call.Describe(value));
  }
  if (role == Role::kNumber) {
    if (value.IsTensor() && call.graph[value.node].rank > 0) {
      return call.Error(" needs a single number, not the tensor ", call.Describe(value));
    }
    if (CategoryOf(value.dtype) > std::max(CategoryOf(common), Category::kInteger)) {
      return call.Error(" on ", NameOf(common), " does not take the ",
                        CategoryOf(value.dtype) == Category::kFloat ? "float " : "complex number ",
                        call.Describe(value));
    }
  }
  if (role != Role::kOrder) return absl::OkStatus();
  const std::optional<int64_t> order = value.AsInteger();
  if (order && op.orders.low <= *order && *order <= op.orders.high) return absl::OkStatus();
  return call.Error(" needs an integer literal from ", op.orders.low, " to ", op.orders.high,
                    ", not ", call.Describe(value));
}

// Gives integer literals outside the common dtype their true meaning, where their role has one.
void KeepTrueValues(const ops::Op& op, std::vector<Value>& operands, DType& common) {
  for (size_t i = 0; i < operands.size(); ++i) {
    Value& value = operands[i];
    if (!Wraps(value, common)) continue;
    const bool below = IsNegative(value);
    if (op.operands[i] == Role::kCompared) {
      // It compares with every integer as an infinity does.
      value.number = below ? -HUGE_VAL : HUGE_VAL;
      common = DType::kFloat32;
    } else if (op.operands[i] == (below ? Role::kLowerBound : Role::kUpperBound)) {
      value.number = EndOfRange(common, below);
    }
  }
}

// Whether any elements can make the op's node fail.
bool RaisesFault(const Call& call, const Node& node, DType compute) {
  const ops::Op& op = *node.op;
  if (op.fault.empty()) return false;
  if (op.dtypes.Contains(DType::kInt32)) return CategoryOf(compute) < Category::kFloat;
  if (!std::ranges::contains(op.operands, Role::kNumber)) return true;
  std::vector<Element> operands(node.operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    if (op.operands[i] != Role::kNumber) continue;
    const Node& number = call.graph[node.operands[i]];
    if (number.kind != Node::Kind::kConstant || number.dtype != compute) return true;
    operands[i] = number.constant;
  }
  return !call.evaluate(op, compute, operands);
}

}  // namespace

std::optional<DType> CommonType(const Graph& graph, const ops::Op& op,
                                absl::Span<const Value> operands) {
  absl::InlinedVector<PromotedOperand, ops::kMaxOperands + 1> promoted;
  // Literals always meet some tensor's dtype, if only a condition's.
  if (!AllLiterals(operands)) promoted.push_back({DType::kBool, Tier::kZeroDim});
  for (size_t i = 0; i < operands.size(); ++i) {
    const Role role = op.operands[i];
    if (role == Role::kTruth) return DType::kBool;
    if (role == Role::kCondition || op.IsSingle(i)) continue;
    promoted.push_back(Promoted(graph, op, role, operands[i]));
  }
  const std::optional<DType> common = ResultType(promoted);
  return common && op.to_float ? FloatTypeFor(*common) : common;
}

absl::StatusOr<NodeId> NodeAs(const Call& call, const Value& value, DType dtype) {
  if (value.IsTensor()) return call.graph.Cast(value.node, dtype);
  if (Wraps(value, dtype)) {
    return call.Error(": ", NameOf(dtype), " cannot hold ", NumberText(value.number),
                      "; convert the tensor first, with to()");
  }
  return call.graph.Constant(value.number, dtype);
}

absl::StatusOr<Value> Apply(const Call& call, const ops::Op& op, DType common,
                            absl::Span<const Value> operands) {
  for (size_t i = 0; i < operands.size(); ++i) {
    ABSL_RETURN_IF_ERROR(CheckRole(call, op, op.operands[i], operands[i], common));
  }
  std::vector<Value> kept(operands.begin(), operands.end());
  KeepTrueValues(op, kept, common);
  if (AllLiterals(kept)) return Fold(call, op, common, kept);
  if (std::optional<Value> constant = FoldByDType(call, op, kept[0])) return *std::move(constant);

  const DType compute = op.ComputeType(common);
  const bool converts = compute == DType::kFloat32 && op.ConvertsHalves();
  Node node{.kind = Node::Kind::kOp,
            .dtype = op.ResultType(converts ? common : compute),
            .op = &op,
            .head = call.head};
  for (size_t i = 0; i < kept.size(); ++i) {
    // A scalar is better converted once.
    const bool as_it_is = converts && kept[i].IsTensor() && call.graph[kept[i].node].rank > 0 &&
                          kept[i].dtype == common;
    ABSL_ASSIGN_OR_RETURN(
        node.operands.emplace_back(),
        NodeAs(call, kept[i], as_it_is ? kept[i].dtype : op.OperandType(i, compute)));
    node.operand_spans.push_back(kept[i].span);
  }
  node.raises_fault = RaisesFault(call, node, compute);
  Graph& graph = call.graph;
  return Value::Tensor(graph, graph.Cast(graph.Add(std::move(node)), op.ResultType(common)));
}

}  // namespace lanewise::expr
