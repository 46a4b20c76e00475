// The parts that every call shares. A request meets them in this order.
#pragma once

#include "kernels/expr/compiler.h"
#include "server/gate.h"
#include "server/limits.h"
#include "server/memory_budget.h"
#include "server/metrics.h"
#include "server/placement.h"

namespace lanewise::server {

struct Engine {
  const Limits& limits;
  Gate& gate;
  expr::Compiler& compiler;
  MemoryBudget& memory;
  const Placement& placement;
  Metrics& metrics;
};

}  // namespace lanewise::server
