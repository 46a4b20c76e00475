#include "server/inference/statistics.h"

#include <algorithm>
#include <cmath>

#include "absl/time/clock.h"

namespace lanewise::server {
namespace {

void AddTime(uint64_t nanos, inference::StatisticDuration& total) {
  total.set_count(total.count() + 1);
  total.set_ns(total.ns() + nanos);
}

uint64_t NanosBetween(absl::Time start, absl::Time end) {
  return std::max<int64_t>(absl::ToInt64Nanoseconds(end - start), 0);
}

}  // namespace

// perf_analyzer aborts unless the three stages of "compute" have equal counts.
void Statistics::CountSuccess(const Stages& stages, const v1::Execution& execution) {
  const absl::Time now = absl::Now();
  const Lock lock(mutex_);
  AddTime(NanosBetween(stages.read, now), *times_.mutable_success());
  AddTime(NanosBetween(stages.read, stages.admitted), *times_.mutable_compute_input());
  AddTime(execution.queue_nanos(), *times_.mutable_queue());
  AddTime(execution.compute_nanos(), *times_.mutable_compute_infer());
  AddTime(NanosBetween(stages.evaluated, now), *times_.mutable_compute_output());
  launches_ += 1.0 / std::max(execution.batch_size(), 1U);
  latest_ = std::max(latest_, stages.read);
}

void Statistics::CountFailure(const Stages& stages) {
  const absl::Time now = absl::Now();
  const Lock lock(mutex_);
  AddTime(NanosBetween(stages.read, now), *times_.mutable_fail());
  latest_ = std::max(latest_, stages.read);
}

void Statistics::Report(inference::ModelStatistics& message) const {
  const Lock lock(mutex_);
  message.set_last_inference(absl::ToUnixMillis(latest_));
  message.set_inference_count(times_.success().count());
  message.set_execution_count(std::llround(launches_));
  *message.mutable_inference_stats() = times_;
}

}  // namespace lanewise::server
