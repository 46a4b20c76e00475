// Foretells how long a queue takes to clear, from estimates of its work and the pace at which such
// estimates have lately been worked off.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "absl/time/time.h"

namespace lanewise::server {

// Thread-safe.
class Backlog {
 public:
  // `slots` launches run at once.
  explicit Backlog(int slots) : slots_(slots) {}

  void Add(absl::Duration work) { nanoseconds_ += absl::ToInt64Nanoseconds(work + kPerTask); }
  void Remove(absl::Duration work) { nanoseconds_ -= absl::ToInt64Nanoseconds(work + kPerTask); }

  // A launch of `tasks` with `work` in all kept its slot for `time`. Of two calls at once, one may
  // be lost.
  void Observe(int64_t tasks, absl::Duration work, absl::Duration time) {
    if (time <= absl::ZeroDuration()) return;
    const double weight = std::min(1.0, absl::FDivDuration(time, kMemory));
    const double pace = pace_;
    pace_ = pace + weight * (absl::FDivDuration(work + tasks * kPerTask, time) - pace);
  }

  absl::Duration Wait() const {
    return absl::Nanoseconds(static_cast<double>(nanoseconds_) / (pace_ * slots_));
  }

 private:
  // Answering a task, which estimates leave out.
  static constexpr absl::Duration kPerTask = absl::Microseconds(2);
  static constexpr absl::Duration kMemory = absl::Milliseconds(500);

  const int slots_;
  std::atomic<int64_t> nanoseconds_ = 0;
  std::atomic<double> pace_ = 1;
};

}  // namespace lanewise::server
