// Turns a row of the op table into its loops, one for each type that it computes in.
#pragma once

#include "kernels/cpu/loops/halves.h"
#include "kernels/ops/op.h"

namespace lanewise::cpu::LANEWISE_TARGET {

template <class Row, DType kCompute, size_t... kIndex>
constexpr Loop LoopOf(std::index_sequence<kIndex...> /*operands*/) {
  constexpr const ops::Op& kOp = Row::kOp;
  if constexpr (kOp.dtypes.Contains(kCompute) && kOp.ComputeType(kCompute) == kCompute) {
    return &Run<Row, kOp.ResultType(kCompute), kOp.OperandType(kIndex, kCompute)...>;
  } else {
    return nullptr;
  }
}

template <class Row, class Format, size_t... kIndex>
constexpr Loop HalvesLoopOf(std::index_sequence<kIndex...> /*operands*/) {
  if constexpr (Row::kOp.ConvertsHalves()) {
    return &RunWithHalves<Row, Format, kIndex...>;
  } else {
    return nullptr;
  }
}

template <class Row>
constexpr OpLoops LoopsOf() {
  using Operands = std::make_index_sequence<Row::kOp.arity()>;
  return {ForEachDType([]<DType kCompute>() { return LoopOf<Row, kCompute>(Operands()); }),
          {HalvesLoopOf<Row, math::Float16>(Operands()),
           HalvesLoopOf<Row, math::BFloat16>(Operands())}};
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
