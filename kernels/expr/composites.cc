#include "kernels/expr/composites.h"

#include <limits>
#include <map>

#include "absl/base/no_destructor.h"
#include "absl/status/status_macros.h"
#include "kernels/expr/resolve.h"

namespace lanewise::expr {
namespace {

using Operands = absl::Span<const Value>;

Value InDoublePrecision(Graph& graph, Value value) {
  const bool is_complex = CategoryOf(value.dtype) == Category::kComplex;
  value.dtype = is_complex ? DType::kComplex128 : DType::kFloat64;
  if (value.IsTensor()) {
    value.node = graph.Cast(value.node, value.dtype);
  } else if (!is_complex) {
    value.number = AsComplex(value.number).real();
  }
  return value;
}

absl::StatusOr<Value> FloatPower(const Call& call, Operands operands) {
  return CallOp(
      call, "pow",
      {{InDoublePrecision(call.graph, operands[0])}, {InDoublePrecision(call.graph, operands[1])}});
}

absl::StatusOr<Value> ReversedSubtract(const Call& call, Operands operands) {
  if (operands.size() == 2) return CallOp(call, "sub", {{operands[1]}, {operands[0]}});
  return CallOp(call, "sub", {{operands[1]}, {operands[0]}, {operands[2], "alpha"}});
}

// A whole bound leaves integers as they are, also when it is written as a float.
absl::StatusOr<Value> HardTanh(const Call& call, Operands operands) {
  Value low = operands[1];
  Value high = operands[2];
  if (low.IsLiteral() && high.IsLiteral() &&
      AsComplex(low.number).real() > AsComplex(high.number).real()) {
    return call.Error(": min_val must not be greater than max_val");
  }
  for (Value* bound : {&low, &high}) {
    if (const std::optional<int64_t> whole = bound->AsInteger()) {
      bound->dtype = DType::kInt64;
      bound->number = *whole;
    }
  }
  return CallOp(call, "clamp", {{operands[0]}, {low}, {high}});
}

absl::StatusOr<Value> MeanSlopeRelu(const Call& call, Operands operands) {
  ABSL_ASSIGN_OR_RETURN(const Value sum, CallOp(call, "add", {{operands[1]}, {operands[2]}}));
  ABSL_ASSIGN_OR_RETURN(const Value slope, CallOp(call, "mul", {{sum}, {Value::Literal(0.5)}}));
  return CallOp(call, "leaky_relu", {{operands[0]}, {slope}});
}

double LargestFinite(DType real) {
  if (real == DType::kFloat16) return 0x1.ffcp15;
  if (real == DType::kBFloat16) return 0x1.fep127;
  if (real == DType::kFloat32) return std::numeric_limits<float>::max();
  return std::numeric_limits<double>::max();
}

// Fills in the defaults, which depend on the dtype, for the formula of the same name.
absl::StatusOr<Value> NanToNumber(const Call& call, Operands operands) {
  if (CategoryOf(operands[0].dtype) < Category::kFloat) return operands[0];
  const double largest = LargestFinite(RealOf(operands[0].dtype));
  const auto given_or = [&](size_t i, double fallback) {
    return Argument{operands[i].IsNumeric() ? operands[i] : Value::Literal(fallback)};
  };
  return CallOp(call, "nan_to_num",
                {{operands[0]}, given_or(1, 0), given_or(2, largest), given_or(3, -largest)});
}

}  // namespace

absl::StatusOr<Value> ApplyComposite(const Call& call, const ops::Op& op, Operands arguments) {
  using Composite = absl::StatusOr<Value> (*)(const Call&, Operands);
  static const absl::NoDestructor<std::map<std::string_view, Composite>> kComposites({
      {"FloatPower", FloatPower},
      {"HardTanh", HardTanh},
      {"MeanSlopeRelu", MeanSlopeRelu},
      {"NanToNumber", NanToNumber},
      {"ReversedSubtract", ReversedSubtract},
  });
  return kComposites->at(op.formula)(call, arguments);
}

}  // namespace lanewise::expr
