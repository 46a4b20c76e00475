#include "kernels/cpu/executor.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/cpu/cost.h"
#include "kernels/cpu/sweep.h"

namespace lanewise::cpu {
namespace {

using Slots = absl::InlinedVector<Buffer, 3>;

// The job's buffers, and its temporaries.
absl::StatusOr<Slots> SlotsOf(const Job& job) {
  if (job.IsResident()) {
    return absl::InvalidArgumentError("the CPU cannot reach a tensor in GPU memory");
  }
  Slots slots = job.buffers;
  for (const TensorSpec& spec : job.plan.temporaries()) {
    ABSL_ASSIGN_OR_RETURN(slots.emplace_back(), Buffer::OnHost(spec.bytes()));
  }
  return slots;
}

// Owns itself until the job has finished.
class SlicedJob {
 public:
  SlicedJob(const Target& target, ThreadPool& pool, Job& job, Slots slots,
            Backend::Finished finished)
      : target_(target),
        pool_(pool),
        job_(job),
        slots_(std::move(slots)),
        finished_(std::move(finished)) {}

  // Called while no slice runs.
  void StartNextPass() {
    if (fault_ != nullptr) return Finish(job_.plan.Fault(*fault_));
    if (job_.IsCancelled()) return Finish(absl::CancelledError("the request was cancelled"));
    if (next_pass_ == job_.plan.passes.size()) return Finish(absl::OkStatus());
    const expr::PassPlan& planned = job_.plan.passes[next_pass_++];
    sweep_.emplace(target_, planned, slots_);
    const double slices = Nanoseconds(target_, planned) / absl::ToDoubleNanoseconds(kSliceTime / 2);
    slice_units_ = static_cast<int64_t>(sweep_->units() / std::max(slices, 1.0)) + 1;
    next_unit_ = 0;
    const int workers = static_cast<int>(std::min<double>(pool_.size(), slices + 1));
    workers_ = workers;
    ThreadPool& pool = pool_;  // The last worker may delete this before the loop ends.
    for (int i = 0; i < workers; ++i) pool.Post([this] { RunSlice(); });
  }

 private:
  void RunSlice() {
    const int64_t begin = next_unit_.fetch_add(slice_units_);
    if (begin < sweep_->units() && fault_ == nullptr && !job_.IsCancelled()) {
      const int64_t end = std::min(begin + slice_units_, sweep_->units());
      if (const expr::Instruction* fault = sweep_->Run(begin, end)) fault_ = fault;
      // To the back of the queue, behind whatever came meanwhile.
      if (next_unit_ < sweep_->units()) return pool_.Post([this] { RunSlice(); });
    }
    if (--workers_ == 0) StartNextPass();
  }

  void Finish(absl::Status status) {
    job_.status = std::move(status);
    Backend::Finished finished = std::move(finished_);
    delete this;
    std::move(finished)();
  }

  const Target& target_;
  ThreadPool& pool_;
  Job& job_;
  const Slots slots_;
  Backend::Finished finished_;
  size_t next_pass_ = 0;
  std::optional<Sweep> sweep_;
  int64_t slice_units_ = 0;
  std::atomic<int64_t> next_unit_ = 0;
  std::atomic<int> workers_ = 0;
  std::atomic<const expr::Instruction*> fault_ = nullptr;
};

}  // namespace

void Execute(const Target& target, Job& job) {
  const absl::StatusOr<Slots> slots = SlotsOf(job);
  job.status = slots.status();
  for (const expr::PassPlan& planned : job.plan.passes) {
    if (!job.status.ok()) return;
    const Sweep sweep(target, planned, *slots);
    if (const expr::Instruction* fault = sweep.Run(0, sweep.units())) {
      job.status = job.plan.Fault(*fault);
    }
  }
}

void ExecuteInSlices(const Target& target, ThreadPool& pool, Job& job, Backend::Finished finished) {
  absl::StatusOr<Slots> slots = SlotsOf(job);
  if (!slots.ok()) {
    job.status = slots.status();
    return std::move(finished)();
  }
  (new SlicedJob(target, pool, job, *std::move(slots), std::move(finished)))->StartNextPass();
}

}  // namespace lanewise::cpu
