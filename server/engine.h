// The parts that every call shares. A request meets them in this order.
#pragma once

#include "kernels/base/memory_budget.h"
#include "kernels/base/thread_pool.h"
#include "kernels/expr/compiler.h"
#include "server/access/tokens.h"
#include "server/gate.h"
#include "server/health.h"
#include "server/limits.h"
#include "server/metrics.h"
#include "server/placement.h"
#include "server/watchdog.h"

namespace lanewise::server {

struct Engine {
  const Limits& limits;
  const Health& health;
  const Tokens& tokens;
  Gate& gate;
  expr::Compiler& compiler;
  MemoryBudget& memory;
  const Placement& placement;
  Watchdog& watchdog;
  Metrics& metrics;
  // Takes in large unary messages, which would keep gRPC's few threads from all other calls.
  ThreadPool& intake;
};

}  // namespace lanewise::server
