// The ops of which the CPU does two in one loop, where one's result goes straight into the other.
#pragma once

#include <array>
#include <string_view>

#include "kernels/tensor/dtype.h"

namespace lanewise::ops {

// Their formulas. A chain names an op by its position here.
inline constexpr std::array<std::string_view, 4> kChainedFormulas = {"Add", "Subtract", "Multiply",
                                                                     "Divide"};

inline constexpr DTypeSet kChainedDTypes = {DType::kFloat32, DType::kFloat64};

}  // namespace lanewise::ops
