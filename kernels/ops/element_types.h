// Ties each dtype to the element type that kernels/math knows it by.
#pragma once

#include <array>
#include <string_view>
#include <tuple>

#include "kernels/math/values.h"
#include "kernels/tensor/dtype.h"

namespace lanewise::ops {

// Both are in the order of kDTypes.
using ElementTypes = std::tuple<math::Bool, math::uint8, math::int8, math::int16, math::int32,
                                math::int64, math::Float16, math::BFloat16, float, double,
                                math::Complex<math::Float16>, math::Complex<float>,
                                math::Complex<double>, math::uint16, math::uint32, math::uint64>;
inline constexpr std::array<std::string_view, kDTypeCount> kElementTypeNames = {"Bool",
                                                                                "uint8",
                                                                                "int8",
                                                                                "int16",
                                                                                "int32",
                                                                                "int64",
                                                                                "Float16",
                                                                                "BFloat16",
                                                                                "float",
                                                                                "double",
                                                                                "Complex<Float16>",
                                                                                "Complex<float>",
                                                                                "Complex<double>",
                                                                                "uint16",
                                                                                "uint32",
                                                                                "uint64"};

template <DType kDType>
using ElementType = std::tuple_element_t<IndexOf(kDType), ElementTypes>;

}  // namespace lanewise::ops
