// Estimates the time that one thread needs.
#pragma once

#include "absl/time/time.h"
#include "kernels/cpu/target.h"
#include "kernels/expr/plan.h"

namespace lanewise::cpu {

// For a pass's elements, without setting it up.
double Nanoseconds(const Target& target, const expr::PassPlan& planned);

absl::Duration WorkOf(const Target& target, const expr::Plan& plan);

}  // namespace lanewise::cpu
