// Writes the CUDA source of one fused kernel. No text of a request reaches it, and no constant.
#pragma once

#include <string>

#include "kernels/cuda/shape.h"
#include "kernels/expr/program.h"

namespace lanewise::cuda {

inline constexpr char kKernelName[] = "lanewise_sweep";

std::string KernelSource(const expr::Pass& pass, const KernelShape& shape);

// Of the kernel that looks elements up in a table.
std::string LookupSource();

}  // namespace lanewise::cuda
