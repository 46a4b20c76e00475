// Type promotion: PyTorch's, except that wide integers become float64, and that the wide unsigned
// dtypes promote as in NumPy.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/types/span.h"
#include "kernels/tensor/dtype.h"

namespace lanewise {

// An operand of a later tier counts only where its category is higher.
enum class Tier : uint8_t { kDimensioned, kZeroDim, kLiteral };

struct PromotedOperand {
  DType dtype;  // Of a literal, only the category matters.
  Tier tier;
};

// The smallest dtype for both; none for uint64 with a signed integer.
std::optional<DType> PromoteTypes(DType a, DType b);

// The common dtype of an op's operands, of which there is at least one.
std::optional<DType> ResultType(absl::Span<const PromotedOperand> operands);

// The dtype that `dtype` becomes where an op needs floats.
DType FloatTypeFor(DType dtype);

}  // namespace lanewise
