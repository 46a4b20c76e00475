#include "kernels/expr/fold.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "kernels/expr/resolve.h"
#include "kernels/ops/table.h"

namespace lanewise::expr {
namespace {

absl::StatusOr<Element> EvaluateIn(const Call& call, const ops::Op& op, DType compute,
                                   absl::Span<const Value> literals) {
  std::vector<Element> operands(literals.size());
  for (size_t i = 0; i < literals.size(); ++i) {
    const DType dtype = op.OperandType(i, compute);
    if (CategoryOf(dtype) == Category::kInteger && !Holds(dtype, literals[i].number)) {
      return call.Error(": no integer type holds all of its literals; write one as a float");
    }
    WriteElement(dtype, literals[i].number, operands[i].data());
  }
  const std::optional<Element> result = call.evaluate(op, compute, operands);
  if (!result) return call.Error(": ", op.fault);
  return *result;
}

// About the true value of an integer op, from the same call on floats. Nothing for the ops without
// a float form, which only select bits and so cannot overflow.
std::optional<double> Estimate(const Call& call, const ops::Op& op,
                               absl::Span<const Value> literals) {
  std::vector<Argument> floats;
  for (const Value& literal : literals) {
    floats.push_back({Value::Literal(AsComplex(literal.number).real())});
  }
  if (op.dtypes.Contains(DType::kFloat64)) {
    const absl::StatusOr<Element> result = EvaluateIn(call, op, DType::kFloat64, literals);
    if (!result.ok()) return std::nullopt;
    return AsComplex(ReadElement(DType::kFloat64, result->data())).real();
  }
  const std::string_view name = ops::CallNameOf(op);
  if (name == "lcm") {
    const Value divisor = CallOp(call, "gcd", {{literals[0]}, {literals[1]}}).value();
    return std::abs(AsComplex(literals[0].number) * AsComplex(literals[1].number)) /
           std::max(std::abs(AsComplex(divisor.number)), 1.0);
  }
  const absl::StatusOr<Value> result =
      CallOp(call, name == "bitwise_left_shift" ? "ldexp" : name, floats);
  if (!result.ok()) return std::nullopt;
  return AsComplex(result->number).real();
}

// Integer formulas wrap, so they give the true value modulo 2^64. An estimate tells which of the
// two readings of those bits is the true value, if either is.
absl::StatusOr<Value> Unwrap(const Call& call, const Element& bits, double estimate) {
  // As in Python, 2 ** -1 is a float.
  if (std::abs(estimate) < 1 && estimate != 0) return Value::Literal(estimate);
  for (const DType reading : {DType::kInt64, DType::kUint64}) {
    const Number number = ReadElement(reading, bits.data());
    if (std::abs(AsComplex(number).real() - estimate) < 0x1p63) return Value::Literal(number);
  }
  return call.Error(": the result overflows 64-bit integers; write a literal as a float");
}

bool IgnoresValues(const ops::Op& op, DType dtype) {
  using enum DType;
  constexpr DTypeSet kWhole = kBools | kIntegers;
  static constexpr std::pair<std::string_view, DTypeSet> kIgnored[] = {
      {"HasSignBit", {kBool, kUint8, kUint16, kUint32, kUint64}},
      {"ImaginaryPart", kReals},
      {"TestFinite", kWhole},
      {"TestInf", kWhole},
      {"TestNan", kWhole},
      {"TestNegativeInf", kWhole},
      {"TestPositiveInf", kWhole},
      {"TestReal", kReals}};
  return std::ranges::any_of(kIgnored, [&](const auto& ignored) {
    return ignored.first == op.formula && ignored.second.Contains(dtype);
  });
}

}  // namespace

absl::StatusOr<Value> Fold(const Call& call, const ops::Op& op, DType common,
                           absl::Span<const Value> literals) {
  ABSL_ASSIGN_OR_RETURN(const Element result, EvaluateIn(call, op, common, literals));
  const DType dtype = op.ResultType(common);
  if (CategoryOf(common) == Category::kInteger && dtype == common) {
    if (const auto estimate = Estimate(call, op, literals)) return Unwrap(call, result, *estimate);
  }
  return Value::Literal(ReadElement(dtype, result.data()));
}

std::optional<Value> FoldByDType(const Call& call, const ops::Op& op, const Value& operand) {
  Graph& graph = call.graph;
  // A fault on the way to the operand must still be found.
  if (!operand.IsTensor() || graph[operand.node].can_fault || !IgnoresValues(op, operand.dtype)) {
    return std::nullopt;
  }
  const Element zero = {};
  return Value::Tensor(
      graph, graph.Add({.kind = Node::Kind::kConstant,
                        .dtype = op.ResultType(operand.dtype),
                        .operands = {operand.node},
                        .constant = *call.evaluate(op, op.ComputeType(operand.dtype), {zero})}));
}

}  // namespace lanewise::expr
