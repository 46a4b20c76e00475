// One back end with the work that waits for it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/time/time.h"
#include "kernels/backend/backend.h"
#include "kernels/base/thread_pool.h"
#include "server/batcher.h"

namespace lanewise::server {

// What a call says about whether its work is still wanted. It outlives the work.
struct Interest {
  // OK while it is.
  absl::Status Check() const;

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
  absl::Time queued;
};

// Thread-safe. Short jobs are batched; long ones have slots of their own, so that they never keep
// short ones waiting.
class DeviceQueue {
 public:
  // With `max_batch` 1, nothing is batched.
  explicit DeviceQueue(std::unique_ptr<Backend> backend, size_t max_batch = 128);
  // Waits for what has been submitted.
  ~DeviceQueue();

  Backend& backend() const { return *backend_; }

  // How long a job that is submitted now would take to finish.
  absl::Duration FinishingTime(const expr::Plan& plan) const;

  // The tasks' jobs have their buffers. Those that are not prepared wait for their code first.
  //
  // With `more_coming`, a tiny task is launched by another thread as soon as that wakes, together
  // with those that come meanwhile, and this thread is free to read them.
  void Submit(std::vector<std::unique_ptr<Task>> tasks, bool more_coming = false);

 private:
  Batcher::Callbacks CallbacksFor(Batcher& batcher);
  void Enqueue(absl::Span<Task* const> tasks);
  void HandOver(Task* task);
  void Launch(Batcher& batcher, std::vector<Batcher::Item*> items);
  void Finish(Task* task, const Execution& execution);

  std::atomic<int64_t> backlog_nanoseconds_ = 0;
  // Counts tasks and launches, whose callbacks use this object.
  std::atomic<int64_t> users_ = 0;
  std::unique_ptr<Backend> backend_;
  const absl::Duration longest_short_;
  Batcher short_jobs_;
  Batcher long_jobs_;
  // While the launcher is busy, callers launch for themselves, so that it is no bottleneck.
  std::atomic<bool> waking_ = false;
  std::atomic<bool> launching_ = false;
  ThreadPool launcher_{"lanewise-batch", 1};
};

}  // namespace lanewise::server
