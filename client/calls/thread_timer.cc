#include "client/calls/thread_timer.h"

#include <utility>

namespace lanewise::client {

ThreadTimer::ThreadTimer(std::function<void()> tick)
    : thread_([this, tick = std::move(tick)] {
        while (AwaitTime()) tick();
      }) {}

void ThreadTimer::WakeAt(absl::Time time) {
  const absl::MutexLock lock(mutex_);
  time_ = time;
  changed_.Signal();
}

void ThreadTimer::Stop() {
  {
    const absl::MutexLock lock(mutex_);
    stopped_ = true;
    changed_.Signal();
  }
  if (thread_.joinable()) thread_.join();
}

bool ThreadTimer::AwaitTime() {
  const absl::MutexLock lock(mutex_);
  while (!stopped_ && absl::Now() < time_) changed_.WaitWithDeadline(&mutex_, time_);
  time_ = absl::InfiniteFuture();
  return !stopped_;
}

}  // namespace lanewise::client
