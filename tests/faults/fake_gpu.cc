#include "tests/faults/fake_gpu.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/base/memory_budget.h"
#include "kernels/base/thread_pool.h"
#include "kernels/cpu/executor.h"

namespace lanewise::test {
namespace {

// The same memory, said to be elsewhere.
Buffer At(Location::Kind kind, const Buffer& buffer, std::shared_ptr<void> also_keep = nullptr) {
  const auto owner =
      std::make_shared<std::pair<Buffer, std::shared_ptr<void>>>(buffer, std::move(also_keep));
  return {{owner, buffer.data()}, buffer.size(), {kind}};
}

class FakeGpu final : public Backend {
 public:
  FakeGpu(const Faults& faults, size_t memory_limit)
      : faults_(faults), memory_(memory_limit, "GPU memory") {}

  const DeviceInfo& info() const override { return info_; }
  Usage usage() const override { return {memory_.used(), memory_.limit()}; }

  absl::Status Probe() override {
    return lost_ ? absl::InternalError("CUDA: a fatal error") : absl::OkStatus();
  }

  absl::StatusOr<Buffer> AllocateHost(size_t bytes) override {
    ABSL_RETURN_IF_ERROR(Probe());
    return Buffer::OnHost(bytes);
  }

  absl::StatusOr<Buffer> AllocateResident(size_t bytes) override {
    ABSL_ASSIGN_OR_RETURN(MemoryBudget::Grant grant, memory_.Reserve(bytes));
    ABSL_ASSIGN_OR_RETURN(const Buffer buffer, AllocateHost(bytes));
    return At(Location::Kind::kDevice, buffer,
              std::make_shared<MemoryBudget::Grant>(std::move(grant)));
  }

  absl::Status Copy(const std::byte* from, std::byte* to, size_t bytes) override {
    ABSL_RETURN_IF_ERROR(Probe());
    std::copy_n(from, bytes, to);
    return absl::OkStatus();
  }

  Estimate EstimateFor(const expr::Plan& /*plan*/) const override { return {}; }
  bool TryPrepare(Job& /*job*/) override { return !faults_.compile; }

  void Prepare(Job& job, Prepared prepared) override {
    std::move(prepared)(TryPrepare(job) ? absl::OkStatus()
                                        : absl::InternalError("a CUDA kernel did not compile"));
  }

  void Launch(std::vector<Job*> jobs, Finished finished) override {
    stream_.Post([this, jobs = std::move(jobs), finished = std::move(finished)]() mutable {
      for (Job* job : jobs) job->status = Run(*job);
      std::move(finished)();
    });
  }

 private:
  absl::Status Run(const Job& job) {
    Job on_host{job.plan};
    for (const Buffer& buffer : job.buffers) {
      on_host.buffers.push_back(At(Location::Kind::kHost, buffer));
    }
    if (faults_.fatal) {
      lost_ = true;
      std::fill_n(job.buffers.back().data(), job.buffers.back().size(), std::byte{0xAB});
    }
    ABSL_RETURN_IF_ERROR(AllocateResident(expr::TotalBytes(job.plan.temporaries())).status());
    cpu::Execute(cpu::Target::Supported().front(), on_host);
    return on_host.status;
  }

  const Faults& faults_;
  const DeviceInfo info_{DeviceKind::kCuda, "fake GPU", 1, 0, absl::Microseconds(800)};
  std::atomic<bool> lost_ = false;
  MemoryBudget memory_;
  ThreadPool stream_{"fake-gpu", 1};
};

}  // namespace

std::unique_ptr<Backend> MakeFakeGpu(const Faults& faults, size_t memory_limit) {
  return std::make_unique<FakeGpu>(faults, memory_limit);
}

}  // namespace lanewise::test
