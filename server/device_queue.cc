#include "server/device_queue.h"

#include <algorithm>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace lanewise::server {
namespace {

// Whether the failure is the device's own, and another might succeed.
bool IsDeviceFault(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsUnavailable(status) ||
         absl::IsResourceExhausted(status);
}

}  // namespace

DeviceQueue::Lane::Lane(DeviceQueue& queue, const Batcher::Options& options)
    : batcher(options, {.launch =
                            [this, &queue](std::vector<Batcher::Item*> items) {
                              queue.Launch(*this, std::move(items));
                            },
                        .drop =
                            [this, &queue](Batcher::Item* item) {
                              auto* task = static_cast<Task*>(item);
                              waiting.Remove(task->work);
                              task->job.status = task->interest->Check();
                              queue.Finish(task, {});
                            }}),
      waiting(options.slots) {}

DeviceQueue::DeviceQueue(std::unique_ptr<Backend> backend, size_t max_batch)
    : backend_(std::move(backend)),
      lanes_{{{*this, {backend_->info().short_launches, max_batch, backend_->info().longest_short}},
              {*this, {backend_->info().long_launches, 1}},
              {*this, {backend_->info().long_launches, 1}}}} {}

void DeviceQueue::AwaitIdle() const {
  while (users_ > 0) absl::SleepFor(absl::Microseconds(100));
}

absl::StatusOr<Buffer> DeviceQueue::AllocateHost(size_t bytes) const {
  absl::StatusOr<Buffer> buffer = backend_->AllocateHost(bytes);
  return buffer.ok() ? std::move(buffer) : Buffer::OnHost(bytes);
}

absl::Duration DeviceQueue::FinishingTime(const expr::Plan& plan) const {
  const Estimate estimate = backend_->EstimateFor(plan);
  const absl::Duration ahead = absl::Nanoseconds(work_nanoseconds_ / backend_->info().workers);
  // A short job passes the long ones.
  return estimate.latency +
         (IsShort(estimate.work) ? std::min(ahead, backend_->info().longest_short) : ahead);
}

absl::Status DeviceQueue::CheckWait(const expr::Plan& plan, absl::Duration patience) const {
  const Lane& lane = lanes_[KindOf(backend_->EstimateFor(plan).work)];
  if (lane.waiting.Wait() <= std::max(patience, backend_->info().longest_short)) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(
      "the server has more work than it can start in time; retry shortly");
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
    work_nanoseconds_ += absl::ToInt64Nanoseconds(task->work);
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
                         ready[0]->work <= kTiny && backend_->info().borrows_caller;
  hand_over ? HandOver(ready[0]) : Enqueue(ready);
  --users_;
}

void DeviceQueue::HandOver(Task* task) {
  short_jobs_.waiting.Add(task->work);
  short_jobs_.batcher.Hold({task});
  if (waking_.exchange(true)) return;
  launcher_.Post([this] {
    launching_ = true;
    waking_ = false;
    short_jobs_.batcher.Submit({});
    launching_ = false;
  });
}

void DeviceQueue::Enqueue(absl::Span<Task* const> tasks) {
  std::array<absl::InlinedVector<Batcher::Item*, 1>, 3> by_kind;
  for (Task* task : tasks) {
    lanes_[KindOf(task->work)].waiting.Add(task->work);
    by_kind[KindOf(task->work)].push_back(task);
  }
  // Short ones last, since they may run on this thread.
  for (size_t kind = by_kind.size(); kind-- > 0;) {
    if (!by_kind[kind].empty()) lanes_[kind].batcher.Submit(by_kind[kind]);
  }
}

void DeviceQueue::Launch(Lane& lane, std::vector<Batcher::Item*> items) {
  std::vector<Job*> jobs;
  jobs.reserve(items.size());
  absl::Duration work;
  for (Batcher::Item* item : items) {
    jobs.push_back(&static_cast<Task*>(item)->job);
    lane.waiting.Remove(item->work);
    work += item->work;
  }
  ++users_;
  backend_->Launch(
      std::move(jobs), [this, &lane, items = std::move(items), work, start = absl::Now()] {
        const absl::Duration compute_time = absl::Now() - start;
        bool whole = true;
        for (Batcher::Item* item : items) {
          auto* task = static_cast<Task*>(item);
          whole &= task->job.status.ok();
          Finish(task, {backend_->info().kind, items.size(), start - task->queued, compute_time});
        }
        if (whole) lane.waiting.Observe(std::ssize(items), work, absl::Now() - start);
        lane.batcher.Finished();
        --users_;
      });
}

void DeviceQueue::Finish(Task* task, const Execution& execution) {
  work_nanoseconds_ -= absl::ToInt64Nanoseconds(task->work);
  if (IsDeviceFault(task->job.status) && Rescue(*task)) {
    std::vector<std::unique_ptr<Task>> tasks;
    tasks.emplace_back(task);
    std::exchange(task->fallback, nullptr)->Submit(std::move(tasks));
  } else {
    std::unique_ptr<Task>(task)->Finish(execution);
  }
  --users_;
}

bool DeviceQueue::Rescue(Task& task) {
  Probe();
  Job& job = task.job;
  ABSL_LOG_IF_EVERY_N_SEC(WARNING, !lost_, 10)
      << "The " << backend_->info().name << " failed a request: " << job.status.message();
  if (lost_) job.status = loss_;
  if (task.fallback == nullptr || job.IsResident()) return false;
  job.status = absl::OkStatus();
  job.code = nullptr;
  ++fallbacks_;
  return true;
}

void DeviceQueue::Probe() {
  const absl::Status status = lost_ ? absl::OkStatus() : backend_->Probe();
  if (status.ok()) return;
  std::call_once(losing_, [&] {
    loss_ = absl::UnavailableError(
        absl::StrCat("the ", backend_->info().name, " was lost (", status.message(), ")"));
    lost_ = true;
    ABSL_LOG(ERROR) << "A GPU has left the pool: " << loss_.message();
  });
}

}  // namespace lanewise::server
