#include "server/device_queue.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"

namespace lanewise::server {
namespace {

bool IsCpu(const Backend& backend) { return backend.info().kind == DeviceKind::kCpu; }

// A GPU gives half its streams to each kind of job.
int ShortSlots(const Backend& backend) { return backend.info().workers / (IsCpu(backend) ? 1 : 2); }

// The CPU's long jobs take turns in slices, so a new one starts even while others run.
int LongSlots(const Backend& backend) {
  constexpr int kCpuJobsPerThread = 4;
  return IsCpu(backend) ? backend.info().workers * kCpuJobsPerThread : backend.info().workers / 2;
}

}  // namespace

absl::Status Interest::Check() const {
  if (deadline != absl::InfiniteFuture() && absl::Now() > deadline) {
    return absl::DeadlineExceededError("the deadline passed before the request ran");
  }
  return cancelled ? absl::CancelledError("the request was cancelled") : absl::OkStatus();
}

DeviceQueue::DeviceQueue(std::unique_ptr<Backend> backend, size_t max_batch)
    : backend_(std::move(backend)),
      longest_short_(absl::Microseconds(IsCpu(*backend_) ? 200 : 800)),
      short_jobs_({ShortSlots(*backend_), max_batch, longest_short_}, CallbacksFor(short_jobs_)),
      long_jobs_({LongSlots(*backend_), 1}, CallbacksFor(long_jobs_)) {}

DeviceQueue::~DeviceQueue() {
  while (users_ > 0) absl::SleepFor(absl::Microseconds(100));
}

Batcher::Callbacks DeviceQueue::CallbacksFor(Batcher& batcher) {
  return {.launch = [this, &batcher](
                        std::vector<Batcher::Item*> items) { Launch(batcher, std::move(items)); },
          .drop =
              [this](Batcher::Item* item) {
                auto* task = static_cast<Task*>(item);
                task->job.status = task->interest->Check();
                Finish(task, {});
              }};
}

absl::Duration DeviceQueue::FinishingTime(const expr::Plan& plan) const {
  const Estimate estimate = backend_->EstimateFor(plan);
  const absl::Duration backlog = absl::Nanoseconds(backlog_nanoseconds_ / backend_->info().workers);
  // A short job passes the long ones.
  return estimate.latency +
         (estimate.work <= longest_short_ ? std::min(backlog, longest_short_) : backlog);
}

void DeviceQueue::Submit(std::vector<std::unique_ptr<Task>> tasks, bool more_coming) {
  absl::InlinedVector<Task*, 1> ready;
  const absl::Time now = absl::Now();
  users_ += std::ssize(tasks) + 1;
  for (std::unique_ptr<Task>& owner : tasks) {
    Task* task = owner.release();
    task->queued = now;
    task->key = task->job.plan.BatchKey();
    task->work = backend_->EstimateFor(task->job.plan).work;
    task->job.cancelled = &task->interest->cancelled;
    backlog_nanoseconds_ += absl::ToInt64Nanoseconds(task->work);
    if (task->job.code != nullptr || backend_->TryPrepare(task->job)) {
      ready.push_back(task);
      continue;
    }
    ++users_;
    backend_->Prepare(task->job, [this, task](absl::Status status) {
      task->job.status = std::move(status);
      task->job.status.ok() ? Enqueue({task}) : Finish(task, {});
      --users_;
    });
  }
  constexpr absl::Duration kTiny = absl::Microseconds(20);
  const bool hand_over = more_coming && !launching_ && ready.size() == 1 &&
                         ready[0]->work <= kTiny && IsCpu(*backend_);
  hand_over ? HandOver(ready[0]) : Enqueue(ready);
  --users_;
}

void DeviceQueue::HandOver(Task* task) {
  short_jobs_.Hold({task});
  if (waking_.exchange(true)) return;
  launcher_.Post([this] {
    launching_ = true;
    waking_ = false;
    short_jobs_.Submit({});
    launching_ = false;
  });
}

void DeviceQueue::Enqueue(absl::Span<Task* const> tasks) {
  absl::InlinedVector<Batcher::Item*, 1> short_ones;
  absl::InlinedVector<Batcher::Item*, 1> long_ones;
  for (Task* task : tasks) (task->work <= longest_short_ ? short_ones : long_ones).push_back(task);
  if (!long_ones.empty()) long_jobs_.Submit(long_ones);
  if (!short_ones.empty()) short_jobs_.Submit(short_ones);
}

void DeviceQueue::Launch(Batcher& batcher, std::vector<Batcher::Item*> items) {
  std::vector<Job*> jobs;
  jobs.reserve(items.size());
  for (Batcher::Item* item : items) jobs.push_back(&static_cast<Task*>(item)->job);
  ++users_;
  backend_->Launch(
      std::move(jobs), [this, &batcher, items = std::move(items), start = absl::Now()] {
        const absl::Duration compute_time = absl::Now() - start;
        for (Batcher::Item* item : items) {
          auto* task = static_cast<Task*>(item);
          Finish(task, {backend_->info().kind, items.size(), start - task->queued, compute_time});
        }
        batcher.Finished();
        --users_;
      });
}

void DeviceQueue::Finish(Task* task, const Execution& execution) {
  backlog_nanoseconds_ -= absl::ToInt64Nanoseconds(task->work);
  std::unique_ptr<Task>(task)->Finish(execution);
  --users_;
}

}  // namespace lanewise::server
