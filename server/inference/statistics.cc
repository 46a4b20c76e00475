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

uint64_t NanosSince(absl::Time start) {
  return std::max<int64_t>(absl::ToInt64Nanoseconds(absl::Now() - start), 0);
}

}  // namespace

void Statistics::CountSuccess(absl::Time start, const v1::Execution& execution) {
  const uint64_t nanos = NanosSince(start);
  const Lock lock(mutex_);
  AddTime(nanos, *times_.mutable_success());
  AddTime(execution.queue_nanos(), *times_.mutable_queue());
  AddTime(execution.compute_nanos(), *times_.mutable_compute_infer());
  launches_ += 1.0 / std::max(execution.batch_size(), 1U);
  latest_ = std::max(latest_, start);
}

void Statistics::CountFailure(absl::Time start) {
  const uint64_t nanos = NanosSince(start);
  const Lock lock(mutex_);
  AddTime(nanos, *times_.mutable_fail());
  latest_ = std::max(latest_, start);
}

void Statistics::Report(inference::ModelStatistics& message) const {
  const Lock lock(mutex_);
  message.set_last_inference(absl::ToUnixMillis(latest_));
  message.set_inference_count(times_.success().count());
  message.set_execution_count(std::llround(launches_));
  *message.mutable_inference_stats() = times_;
}

}  // namespace lanewise::server
