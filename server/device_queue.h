// One back end with the work that waits for it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/time/time.h"
#include "kernels/backend/backend.h"
#include "kernels/base/thread_pool.h"
#include "server/backlog.h"
#include "server/batcher.h"
#include "server/task.h"

namespace lanewise::server {

// Thread-safe. Short jobs are batched. Long and huge ones have slots of their own, so that they
// never keep shorter ones waiting.
class DeviceQueue {
 public:
  // With `max_batch` 1, nothing is batched.
  explicit DeviceQueue(std::unique_ptr<Backend> backend, size_t max_batch = 128);
  ~DeviceQueue() { AwaitIdle(); }

  // Waits for what has been submitted.
  void AwaitIdle() const;

  Backend& backend() const { return *backend_; }

  // In the back end's own host memory while that lasts, and otherwise in plain memory.
  absl::StatusOr<Buffer> AllocateHost(size_t bytes) const;

  // How long a job that is submitted now would take to finish.
  absl::Duration FinishingTime(const expr::Plan& plan) const;

  // UNAVAILABLE if such a job would wait longer than `patience` for its launch.
  absl::Status CheckWait(const expr::Plan& plan, absl::Duration patience) const;

  // The tasks' jobs have their buffers. Those that are not prepared wait for their code first.
  //
  // With `more_coming`, a tiny task is launched by another thread as soon as that wakes, together
  // with those that come meanwhile, and this thread is free to read them.
  void Submit(std::vector<std::unique_ptr<Task>> tasks, bool more_coming = false);

  // Asks the device whether it works. If not, it is lost for good.
  void Probe();
  // OK until it is lost.
  absl::Status health() const { return lost_ ? loss_ : absl::OkStatus(); }

  // How many tasks have gone to their fallback.
  uint64_t fallbacks() const { return fallbacks_; }

 private:
  struct Lane {
    Lane(DeviceQueue& queue, const Batcher::Options& options);

    Batcher batcher;
    Backlog waiting;
  };

  bool IsShort(absl::Duration work) const { return work <= backend_->info().longest_short; }
  // The index of its lane.
  size_t KindOf(absl::Duration work) const {
    return IsShort(work) ? 0 : work <= backend_->info().longest_long ? 1 : 2;
  }
  void Enqueue(absl::Span<Task* const> tasks);
  void HandOver(Task* task);
  void Launch(Lane& lane, std::vector<Batcher::Item*> items);
  void Finish(Task* task, const Execution& execution);
  // Whether a task that the device has failed is to go to its fallback.
  bool Rescue(Task& task);

  // Of the tasks that wait or run.
  std::atomic<int64_t> work_nanoseconds_ = 0;
  // Counts tasks and launches, whose callbacks use this object.
  std::atomic<int64_t> users_ = 0;
  std::atomic<uint64_t> fallbacks_ = 0;
  std::once_flag losing_;
  absl::Status loss_;  // Set once, before `lost_`.
  std::atomic<bool> lost_ = false;
  std::unique_ptr<Backend> backend_;
  std::array<Lane, 3> lanes_;
  Lane& short_jobs_ = lanes_[0];
  // While the launcher is busy, callers launch for themselves, so that it is no bottleneck.
  std::atomic<bool> waking_ = false;
  std::atomic<bool> launching_ = false;
  ThreadPool launcher_{"lanewise-batch", 1};
};

}  // namespace lanewise::server
