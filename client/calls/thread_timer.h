// The timer of real time.
#pragma once

#include <functional>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "client/calls/transport.h"

namespace lanewise::client {

// Calls `tick` on a thread of its own, with no lock held.
class ThreadTimer final : public Timer {
 public:
  explicit ThreadTimer(std::function<void()> tick);
  ~ThreadTimer() override { Stop(); }

  absl::Time Now() override { return absl::Now(); }
  void WakeAt(absl::Time time) override;

  // Waits for a tick that is running. None follows.
  void Stop();

 private:
  // False once the timer is stopped.
  bool AwaitTime();

  absl::Mutex mutex_;
  absl::CondVar changed_;
  absl::Time time_ ABSL_GUARDED_BY(mutex_) = absl::InfiniteFuture();
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace lanewise::client
