#include "client/cli/load/driver.h"

#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <deque>
#include <future>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace lanewise::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// One caller's share of the load.
struct Share {
  int calls;
  Clock::time_point start;
  Clock::time_point end;
  // In an open loop, request k is due at `start + phase + k * interval`. Otherwise both are 0.
  Seconds phase;
  Seconds interval;
};

// Drives one caller. In a closed loop, the thread that sees a call end starts the next.
class Worker {
 public:
  Worker(Caller& caller, absl::Span<const Sample> samples, Share share)
      : caller_(caller), samples_(samples), share_(share) {
    for (int i = 0; i < share.calls; ++i) idle_.push_back(&calls_.emplace_back(*this));
  }

  Tally Run() {
    const uint64_t unsent = IsOpenLoop() ? SendOnSchedule() : SendAllAtOnce();
    for (int i = 0; i < share_.calls; ++i) AwaitIdleCall();
    std::this_thread::sleep_until(share_.end);
    const absl::MutexLock lock(mutex_);
    tally_.seconds = Seconds(Clock::now() - share_.start).count();
    tally_.unsent = unsent;
    return tally_;
  }

  uint64_t ended() {
    const absl::MutexLock lock(mutex_);
    return tally_.Requests();
  }

 private:
  struct Call final : Caller::Listener {
    explicit Call(Worker& owner) : worker(owner) {}
    void OnEnd(const Observation& seen) override { worker.End(*this, seen); }

    Worker& worker;
    size_t sample = 0;
    Clock::time_point due;
  };

  bool IsOpenLoop() const { return share_.interval > Seconds::zero(); }

  // Both return the number of requests that were due but not sent.
  uint64_t SendAllAtOnce() {
    std::vector<Call*> all(calls_.size());
    for (Call*& call : all) call = &AwaitIdleCall();
    for (Call* call : all) Start(*call, Clock::now());
    return 0;
  }

  uint64_t SendOnSchedule() {
    prctl(PR_SET_TIMERSLACK, 1UL);  // By default, sleeps run 50 microseconds over.
    const auto total = static_cast<uint64_t>(
        std::max(0.0, std::ceil((share_.end - share_.start - share_.phase) / share_.interval)));
    for (uint64_t sent = 0; sent < total; ++sent) {
      const Clock::time_point due =
          share_.start + std::chrono::round<Clock::duration>(share_.phase + sent * share_.interval);
      std::this_thread::sleep_until(due);
      Call& call = AwaitIdleCall();
      if (Clock::now() > share_.end + kLastCall) {
        const absl::MutexLock lock(mutex_);
        Release(call);
        return total - sent;
      }
      Start(call, due);
    }
    return 0;
  }

  void Start(Call& call, Clock::time_point due) {
    call.due = due;
    call.sample = started_.fetch_add(1, std::memory_order_relaxed) % samples_.size();
    caller_.Start(call.sample, call);
  }

  void End(Call& call, const Observation& seen) {
    const Clock::time_point now = Clock::now();
    {
      const absl::MutexLock lock(mutex_);
      Record(call, seen);
      if (IsOpenLoop() || now >= share_.end) return Release(call);
    }
    Start(call, now);
  }

  void Record(const Call& call, const Observation& seen) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!seen.status.ok()) return tally_.AddFailure(seen.status);
    tally_.latency_nanos.Add(std::chrono::nanoseconds(seen.time - call.due).count());
    if (seen.batch_size > 0) tally_.batch_sizes.Add(seen.batch_size);
    if (seen.on_cuda) ++tally_.on_cuda;
    if (seen.mismatch) ++tally_.mismatches;
    for (const auto& [name, input] : samples_[call.sample].request.inputs) {
      tally_.bytes_sent += input.spec.bytes();
    }
    tally_.bytes_received += seen.bytes_received;
  }

  Call& AwaitIdleCall() {
    const absl::MutexLock lock(mutex_);
    while (idle_.empty()) released_.Wait(&mutex_);
    Call& call = *idle_.back();
    idle_.pop_back();
    return call;
  }

  void Release(Call& call) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    idle_.push_back(&call);
    released_.Signal();
  }

  // How long after the end a request that was due before it may still start.
  static constexpr std::chrono::milliseconds kLastCall{50};

  Caller& caller_;
  const absl::Span<const Sample> samples_;
  const Share share_;
  std::deque<Call> calls_;
  std::atomic<uint64_t> started_ = 0;

  absl::Mutex mutex_;
  absl::CondVar released_;
  std::vector<Call*> idle_ ABSL_GUARDED_BY(mutex_);
  Tally tally_ ABSL_GUARDED_BY(mutex_);
};

Share ShareOf(int index, int count, const Pace& pace, Clock::time_point start) {
  const Seconds gap(pace.rate > 0 ? 1 / pace.rate : 0);
  return {.calls = (pace.concurrency + index) / count,
          .start = start,
          .end = start + absl::ToChronoNanoseconds(pace.duration),
          .phase = index * gap,
          .interval = count * gap};
}

}  // namespace

Tally Drive(const Callers& callers, absl::Span<const Sample> samples, const Pace& pace,
            const Progress& progress) {
  const Clock::time_point start = Clock::now();
  const int count = std::min<int>(callers.size(), pace.concurrency);
  std::deque<Worker> workers;
  std::deque<std::future<Tally>> tallies;
  for (int i = 0; i < count; ++i) {
    workers.emplace_back(*callers[i], samples, ShareOf(i, count, pace, start));
    tallies.push_back(std::async(std::launch::async, &Worker::Run, &workers.back()));
  }
  Tally total;
  for (std::future<Tally>& tally : tallies) {
    while (tally.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready) {
      uint64_t ended = 0;
      for (Worker& worker : workers) ended += worker.ended();
      progress(absl::FromChrono(Clock::now() - start), ended);
    }
    total.Merge(tally.get());
  }
  return total;
}

}  // namespace lanewise::cli
