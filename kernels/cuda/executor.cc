#include "kernels/cuda/executor.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/status/status_macros.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/sweep.h"

namespace lanewise::cuda {
namespace {

// A job, with its tensors where the GPU reaches them.
struct Placed {
  Job* job;
  absl::InlinedVector<Buffer, 3> slots;
};

// Kernels use pinned memory in place, which beats copying it, as long as they go through it once
// and in order. Small jobs are quicker that way whatever they do, as are those that read little of
// a tensor, such as one window of many.
bool GainsFromCopy(const expr::Plan& plan, expr::Slot slot) {
  constexpr int64_t kSmallJob = 16 << 10;
  for (const expr::PassPlan& planned : plan.passes) {
    const expr::Pass& pass = *planned.pass;
    if (planned.elements <= std::max(kSmallJob, plan.slots[slot].elements() / 16)) continue;
    if (std::ranges::contains(pass.tables, slot)) return true;
    for (size_t i = 0; i < pass.loads.size(); ++i) {
      if (planned.load_slots[i] == slot &&
          planned.layouts[i].strides != RowMajorStrides(planned.shape)) {
        return true;
      }
    }
    const bool scattered = pass.stores[0].step != 1 || planned.TransposedDimension();
    if (scattered && std::ranges::contains(planned.store_slots, slot)) return true;
  }
  return false;
}

absl::Status CopyAsync(const Buffer& from, const Buffer& to, size_t bytes) {
  return Check(
      cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDefault, cudaStreamPerThread));
}

absl::Status Place(int gpu, DevicePool& device, Placed& placed) {
  const expr::Plan& plan = placed.job->plan;
  if (placed.job->IsCancelled()) return absl::CancelledError("the request was cancelled");
  placed.slots = placed.job->buffers;
  placed.slots.resize(plan.slots.size());
  for (size_t i = 0; i < plan.slots.size(); ++i) {
    const Location location = placed.slots[i].location();
    if (placed.slots[i].IsOnGpu()) {
      if (location.gpu != gpu) return absl::InvalidArgumentError("a tensor is on another GPU");
      continue;
    }
    if (location.kind == Location::Kind::kPinned &&
        !GainsFromCopy(plan, static_cast<expr::Slot>(i))) {
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(placed.slots[i], device.Allocate(plan.slots[i].bytes()));
    if (i < plan.inputs().size()) {
      ABSL_RETURN_IF_ERROR(
          CopyAsync(placed.job->buffers[i], placed.slots[i], plan.slots[i].bytes()));
    }
  }
  return absl::OkStatus();
}

absl::Status CopyBack(const Placed& placed) {
  const Job& job = *placed.job;
  for (size_t i = job.plan.inputs().size(); i < job.buffers.size(); ++i) {
    if (placed.slots[i].data() == job.buffers[i].data()) continue;
    ABSL_RETURN_IF_ERROR(CopyAsync(placed.slots[i], job.buffers[i], job.plan.slots[i].bytes()));
  }
  return absl::OkStatus();
}

// `faults` has an entry for each job and pass, pass by pass.
absl::Status Enqueue(Lookup& lookup, absl::Span<const Placed> batch, size_t passes,
                     int32_t* faults) {
  for (size_t pass = 0; pass < passes; ++pass) {
    std::map<const Kernel*, Sweep> sweeps;
    for (const Placed& placed : batch) {
      int32_t* fault = faults++;
      *fault = 0;
      const Job& job = *placed.job;
      if (!job.status.ok() || pass >= job.plan.passes.size()) continue;
      const Kernel* kernel = (*static_cast<const JobCode*>(job.code.get()))[pass].get();
      const expr::PassPlan& planned = job.plan.passes[pass];
      if (lookup.Suits(*kernel, planned, placed.slots)) {
        ABSL_RETURN_IF_ERROR(lookup.Enqueue(*kernel, planned, placed.slots));
        continue;
      }
      Sweep& sweep = sweeps.try_emplace(kernel, *kernel).first->second;
      ABSL_RETURN_IF_ERROR(sweep.Add(planned, placed.slots, fault));
    }
    for (auto& [kernel, sweep] : sweeps) ABSL_RETURN_IF_ERROR(sweep.Launch());
  }
  for (const Placed& placed : batch) {
    if (placed.job->status.ok()) {
      ABSL_RETURN_IF_ERROR(CopyBack(placed));
    }
  }
  return absl::OkStatus();
}

}  // namespace

void Execute(int gpu, PinnedPool& pinned, DevicePool& device, Lookup& lookup,
             absl::Span<Job* const> jobs) {
  absl::Status status = Check(cudaSetDevice(gpu));
  std::vector<Placed> batch;
  batch.reserve(jobs.size());
  size_t passes = 0;
  for (Job* job : jobs) {
    job->status = Place(gpu, device, batch.emplace_back(job));
    passes = std::max(passes, job->plan.passes.size());
  }
  const absl::StatusOr<Buffer> flags = pinned.Allocate(passes * jobs.size() * sizeof(int32_t));
  status.Update(flags.status());
  auto* faults = status.ok() ? reinterpret_cast<int32_t*>(flags->data()) : nullptr;
  if (status.ok()) status = Enqueue(lookup, batch, passes, faults);
  // Also after a failure: what has been queued uses the jobs' memory.
  status.Update(Check(cudaStreamSynchronize(cudaStreamPerThread)));
  for (size_t i = 0; i < jobs.size(); ++i) {
    Job& job = *jobs[i];
    job.status.Update(status);
    for (size_t pass = 0; job.status.ok() && pass < job.plan.passes.size(); ++pass) {
      const int32_t fault = faults[pass * jobs.size() + i];
      if (fault != 0) job.status = job.plan.Fault(job.plan.passes[pass].pass->code[fault - 1]);
    }
  }
}

}  // namespace lanewise::cuda
