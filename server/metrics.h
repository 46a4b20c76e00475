// What the server counts for Prometheus. No label holds text from a request.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "server/task.h"

namespace lanewise::server {

struct Engine;

// Thread-safe.
class Metrics {
 public:
  Metrics();

  void CountCall(absl::StatusCode code) { ++calls_[static_cast<size_t>(code)]; }
  uint64_t Calls(absl::StatusCode code) const { return calls_[static_cast<size_t>(code)]; }
  // An Evaluate, a request in a batch, or an operation on a stream.
  void CountRequest(absl::StatusCode code) { ++requests_[static_cast<size_t>(code)]; }
  void Observe(const Execution& execution);

  // All of it, with the state of the engine's other parts, in Prometheus's text format.
  std::string Text(const Engine& engine) const;

  std::atomic<uint64_t> calls_started = 0;
  std::atomic<int64_t> calls_in_flight = 0;
  std::atomic<int64_t> streams_open = 0;
  std::atomic<uint64_t> received_bytes = 0;
  std::atomic<uint64_t> sent_bytes = 0;

 private:
  using ByStatus = std::array<std::atomic<uint64_t>,
                              static_cast<size_t>(absl::StatusCode::kUnauthenticated) + 1>;
  struct ByDevice {
    prometheus::Histogram* batch_size;
    prometheus::Histogram* queue_seconds;
    prometheus::Histogram* compute_seconds;
  };

  prometheus::Registry registry_;
  ByStatus calls_ = {};
  ByStatus requests_ = {};
  std::array<ByDevice, 2> devices_;
};

}  // namespace lanewise::server
