#include "kernels/tensor/promotion.h"

#include <utility>

namespace lanewise {
namespace {

std::optional<DType> PromoteIntegers(DType a, DType b) {
  if (IsSigned(a) == IsSigned(b)) return SizeOf(a) > SizeOf(b) ? a : b;
  if (IsSigned(b)) std::swap(a, b);
  if (SizeOf(a) > SizeOf(b)) return a;
  if (b == DType::kUint8) return DType::kInt16;
  if (b == DType::kUint16) return DType::kInt32;
  if (b == DType::kUint32) return DType::kInt64;
  return std::nullopt;
}

DType PromoteFloats(DType a, DType b) {
  if (SizeOf(a) == SizeOf(b) && a != b) return DType::kFloat32;
  return SizeOf(a) > SizeOf(b) ? a : b;
}

// Joins the dtype of the earlier tiers with that of a later one.
DType JoinTiers(DType earlier, DType later, Tier tier) {
  if (CategoryOf(later) <= CategoryOf(earlier)) return earlier;
  if (CategoryOf(earlier) == Category::kFloat) return ComplexOf(earlier);
  if (tier != Tier::kLiteral) return later;
  if (CategoryOf(later) == Category::kInteger) return later;
  const DType real = FloatTypeFor(earlier);
  return CategoryOf(later) == Category::kComplex ? ComplexOf(real) : real;
}

}  // namespace

std::optional<DType> PromoteTypes(DType a, DType b) {
  if (CategoryOf(a) < CategoryOf(b)) std::swap(a, b);
  if (CategoryOf(b) == Category::kBool) return a;
  if (CategoryOf(a) == Category::kInteger) return PromoteIntegers(a, b);
  if (CategoryOf(b) == Category::kInteger) return a;
  const DType real = PromoteFloats(RealOf(a), RealOf(b));
  return CategoryOf(a) == Category::kComplex ? ComplexOf(real) : real;
}

std::optional<DType> ResultType(absl::Span<const PromotedOperand> operands) {
  std::optional<DType> result;
  for (const Tier tier : {Tier::kDimensioned, Tier::kZeroDim, Tier::kLiteral}) {
    std::optional<DType> common;
    for (const PromotedOperand& operand : operands) {
      if (operand.tier != tier) continue;
      if (result && CategoryOf(operand.dtype) <= CategoryOf(*result)) continue;
      const std::optional<DType> joined =
          PromoteTypes(common.value_or(operand.dtype), operand.dtype);
      if (!joined && tier != Tier::kLiteral) return std::nullopt;
      common = joined.value_or(DType::kUint64);
    }
    if (common) result = result ? JoinTiers(*result, *common, tier) : *common;
  }
  return result;
}

DType FloatTypeFor(DType dtype) {
  if (CategoryOf(dtype) >= Category::kFloat) return dtype;
  return SizeOf(dtype) >= 4 ? DType::kFloat64 : DType::kFloat32;
}

}  // namespace lanewise
