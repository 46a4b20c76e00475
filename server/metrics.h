// What the server reports to Prometheus. No label holds text from a request.
#pragma once

#include <array>
#include <string>

#include "absl/status/status.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "server/device_queue.h"
#include "server/memory_budget.h"

namespace lanewise::server {

// Thread-safe.
class Metrics {
 public:
  explicit Metrics(const MemoryBudget& memory);

  void CountCall(absl::StatusCode code) { calls_[static_cast<size_t>(code)]->Increment(); }
  void Observe(const Execution& execution);

  // In Prometheus's text format.
  std::string Text();

 private:
  struct ByDevice {
    prometheus::Histogram* batch_size;
    prometheus::Histogram* queue_seconds;
    prometheus::Histogram* compute_seconds;
  };

  const MemoryBudget& memory_;
  prometheus::Registry registry_;
  prometheus::Gauge* memory_in_use_;
  std::array<prometheus::Counter*, static_cast<size_t>(absl::StatusCode::kUnauthenticated) + 1>
      calls_;
  std::array<ByDevice, 2> devices_;
};

}  // namespace lanewise::server
