// The precompiled loops that do two ops of ops/chain.h at once.
#pragma once

#include <array>
#include <cstddef>

#include "kernels/cpu/loop.h"
#include "kernels/ops/chain.h"

namespace lanewise::cpu {

// The two ops, and which operand of the second the first gives.
constexpr size_t ChainIndex(size_t first, size_t second, size_t position) {
  return (first * ops::kChainedFormulas.size() + second) * 2 + position;
}

// By ChainIndex. The operands are the first op's two, then the second's other one.
using ChainLoops = std::array<LoopRow, ChainIndex(ops::kChainedFormulas.size(), 0, 0)>;

}  // namespace lanewise::cpu
