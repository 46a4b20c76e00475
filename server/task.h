// A job on its way through a device's queue.
#pragma once

#include <atomic>
#include <cstddef>

#include "absl/time/clock.h"
#include "kernels/backend/backend.h"
#include "server/batcher.h"

namespace lanewise::server {

class DeviceQueue;

// What a call says about whether its work is still wanted. It outlives the work.
struct Interest {
  // OK while it is.
  absl::Status Check() const {
    if (deadline != absl::InfiniteFuture() && absl::Now() > deadline) {
      return absl::DeadlineExceededError("the deadline passed before the request ran");
    }
    return cancelled ? absl::CancelledError("the request was cancelled") : absl::OkStatus();
  }

  absl::Time deadline = absl::InfiniteFuture();
  std::atomic<bool> cancelled = false;
};

// How a job was run.
struct Execution {
  DeviceKind device = DeviceKind::kCpu;
  size_t batch_size = 0;
  absl::Duration queue_time;
  absl::Duration compute_time;
};

struct Task : Batcher::Item {
  bool IsAbandoned() const override { return !interest->Check().ok(); }

  // Called once, when `job.status` is final. The task is destroyed after it.
  virtual void Finish(const Execution& execution) = 0;

  Job job;
  const Interest* interest = nullptr;
  // Where it runs if its device fails it, if anywhere.
  DeviceQueue* fallback = nullptr;
  absl::Time queued;
};

}  // namespace lanewise::server
