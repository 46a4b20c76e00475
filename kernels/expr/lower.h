// Turns a typed graph into passes.
#pragma once

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "kernels/expr/program.h"

namespace lanewise::expr {

// Fills in the slots and passes of a program that has its nodes and its count of inputs.
absl::Status Lower(absl::Span<const NodeId> outputs, Program& program);

}  // namespace lanewise::expr
