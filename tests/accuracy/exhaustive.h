// Sweeps every float32 input of a real op of one operand.
#pragma once

#include <cstdint>

#include "tests/accuracy/judge.h"

namespace lanewise::accuracy {

bool CanSweepExhaustively(const ops::Op& op);

struct Sweep {
  Tally tally;
  // Inputs that seemed to break the bound and were not judged, because their block had too many.
  uint64_t passed_over = 0;
};

// Compares the float32 loop with the float64 loop on every `stride`th bit pattern, on all cores.
// The oracle judges the suspects: inputs that seem to break the bound or to be the worst so far.
Sweep SweepExhaustively(const ops::Op& op, const Row& row, uint64_t stride);

}  // namespace lanewise::accuracy
