// Which conversions are one instruction. The others go through dtypes that lose nothing on the way,
// which keeps the count of precompiled loops down.
#pragma once

#include "kernels/tensor/dtype.h"

namespace lanewise::ops {

// The next dtype on the way from `from` to `to`: `to` itself if the conversion is direct.
constexpr DType NextCast(DType from, DType to) {
  if (from == to) return to;
  if (ComputeTypeOf(from) != from) return ComputeTypeOf(from);
  const bool to_complex = CategoryOf(to) == Category::kComplex;
  if (CategoryOf(from) == Category::kComplex) {
    return to_complex || to == DType::kBool ? to : RealOf(from);
  }
  if (to_complex && CategoryOf(from) == Category::kFloat) return ComplexOf(from);
  if (to_complex) return to == DType::kComplex128 ? DType::kFloat64 : DType::kFloat32;
  if (ComputeTypeOf(to) != to && CategoryOf(from) != Category::kFloat && SizeOf(from) < 4) {
    return DType::kFloat32;
  }
  return to;
}

}  // namespace lanewise::ops
