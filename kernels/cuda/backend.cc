#include "kernels/cuda/backend.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/status/status_macros.h"
#include "kernels/base/thread_pool.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/executor.h"
#include "kernels/cuda/nvrtc.h"

namespace lanewise::cuda {
namespace {

// Each is a thread, which waits for its launch.
constexpr int kStreams = 4;

// What GPUs have in common.
struct Shared {
  size_t device_bytes;
  std::shared_ptr<PinnedPool> pinned;
  std::map<int, std::shared_ptr<KernelCache>> kernels;  // By architecture.
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(int gpu, const cudaDeviceProp& properties, Memory memory,
              std::shared_ptr<KernelCache> kernels, std::shared_ptr<PinnedPool> pinned,
              std::shared_ptr<DevicePool> device, std::vector<Lookup> lookups)
      : gpu_(gpu),
        info_{.kind = DeviceKind::kCuda,
              .name = properties.name,
              .workers = kStreams,
              .memory_bytes = properties.totalGlobalMem,
              .longest_short = absl::Microseconds(800),
              .short_launches = kStreams / 2,
              .long_launches = kStreams / 2},
        // About 128 lanes at 1.5 GHz each.
        instructions_per_nanosecond_(properties.multiProcessorCount * 190.0),
        memory_(memory),
        pinned_(std::move(pinned)),
        device_(std::move(device)),
        kernels_(std::move(kernels)),
        lookups_(std::move(lookups)),
        streams_("lanewise-cuda", kStreams) {}

  const DeviceInfo& info() const override { return info_; }

  Usage usage() const override {
    return {device_->budget().used(), device_->budget().limit(), pinned_->HeldBytes(),
            kernels_->Counts()};
  }

  // After a fatal error every call gives that error, until the process ends.
  absl::Status Probe() override {
    ABSL_RETURN_IF_ERROR(Check(cudaSetDevice(gpu_)));
    const cudaError_t error = cudaStreamSynchronize(cudaStreamPerThread);
    return error == cudaErrorMemoryAllocation ? absl::OkStatus() : Check(error);
  }

  absl::StatusOr<Buffer> AllocateHost(size_t bytes) override { return pinned_->Allocate(bytes); }

  absl::StatusOr<Buffer> AllocateResident(size_t bytes) override {
    ABSL_ASSIGN_OR_RETURN(Buffer buffer, device_->Allocate(bytes));
    ABSL_RETURN_IF_ERROR(Check(cudaStreamSynchronize(cudaStreamPerThread)));
    return buffer;
  }

  absl::Status Copy(const std::byte* from, std::byte* to, size_t bytes) override {
    ABSL_RETURN_IF_ERROR(Check(cudaSetDevice(gpu_)));
    ABSL_RETURN_IF_ERROR(
        Check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread)));
    return Check(cudaStreamSynchronize(cudaStreamPerThread));
  }

  Estimate EstimateFor(const expr::Plan& plan) const override {
    constexpr double kLinkBytesPerNanosecond = 25;  // Each way.
    constexpr absl::Duration kLaunchAndWake = absl::Microseconds(60);
    double compute = 0;
    for (const expr::PassPlan& planned : plan.passes) {
      compute += planned.elements * (planned.pass->cost / instructions_per_nanosecond_);
    }
    const double link =
        std::max(expr::TotalBytes(plan.inputs()), expr::TotalBytes(plan.outputs())) /
        kLinkBytesPerNanosecond;
    const absl::Duration busy = absl::Nanoseconds(static_cast<int64_t>(std::max(compute, link)));
    // Streams share the GPU and its link, so a job holds up all of them.
    return {busy * kStreams, busy + kLaunchAndWake};
  }

  bool TryPrepare(Job& job) override {
    auto code = std::make_shared<JobCode>();
    for (const expr::PassPlan& planned : job.plan.passes) {
      const KernelShape shape = ShapeOf(job, planned);
      code->push_back(kernels_->Find(*planned.pass, shape));
      if (code->back() == nullptr) kernels_->Get(*planned.pass, shape, nullptr);
    }
    if (std::ranges::contains(*code, nullptr)) return false;
    job.code = std::move(code);
    return true;
  }

  void Prepare(Job& job, Prepared prepared) override {
    if (TryPrepare(job)) return std::move(prepared)(absl::OkStatus());
    AwaitKernels(job, std::make_shared<JobCode>(), std::move(prepared));
  }

  void Launch(std::vector<Job*> jobs, Finished finished) override {
    streams_.Post([this, jobs = std::move(jobs), finished = std::move(finished)]() mutable {
      thread_local const int kStream = started_streams_++;
      Execute(gpu_, *pinned_, *device_, lookups_[kStream], jobs);
      std::move(finished)();
    });
  }

 private:
  KernelShape ShapeOf(const Job& job, const expr::PassPlan& planned) const {
    return {planned, job.IsResident() ? memory_ : Memory::kHost};
  }

  // Gets the kernels that `code` lacks, one after the other.
  void AwaitKernels(Job& job, std::shared_ptr<JobCode> code, Prepared prepared) {
    if (code->size() == job.plan.passes.size()) {
      job.code = std::move(code);
      return std::move(prepared)(absl::OkStatus());
    }
    const expr::PassPlan& planned = job.plan.passes[code->size()];
    kernels_->Get(*planned.pass, ShapeOf(job, planned),
                  [this, &job, code,
                   prepared = std::move(prepared)](const KernelCache::Result& kernel) mutable {
                    if (!kernel.ok()) return std::move(prepared)(kernel.status());
                    code->push_back(*kernel);
                    AwaitKernels(job, std::move(code), std::move(prepared));
                  });
  }

  const int gpu_;
  const DeviceInfo info_;
  const double instructions_per_nanosecond_;
  const Memory memory_;
  const std::shared_ptr<PinnedPool> pinned_;
  const std::shared_ptr<DevicePool> device_;
  const std::shared_ptr<KernelCache> kernels_;
  std::vector<Lookup> lookups_;  // One for each stream.
  std::atomic<int> started_streams_ = 0;
  ThreadPool streams_;
};

absl::StatusOr<Memory> MemoryOf(int gpu, const cudaDeviceProp& properties) {
  // In bytes a second for each multiprocessor. An H100 has 25e9, and an H200 36e9.
  constexpr double kFast = 27e9;
  int kilohertz = 0;
  ABSL_RETURN_IF_ERROR(Check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, gpu)));
  const double rate = 2e3 * kilohertz * properties.memoryBusWidth / 8;
  return rate > kFast * properties.multiProcessorCount ? Memory::kFastDevice : Memory::kDevice;
}

absl::StatusOr<std::unique_ptr<Backend>> MakeBackend(int gpu, Shared& shared) {
  cudaDeviceProp properties;
  ABSL_RETURN_IF_ERROR(Check(cudaGetDeviceProperties(&properties, gpu)));
  const int architecture = 10 * properties.major + properties.minor;
  ABSL_RETURN_IF_ERROR(CheckNvrtc(architecture));
  ABSL_RETURN_IF_ERROR(Check(cudaSetDevice(gpu)));
  // The rest is for the context and the kernels.
  const size_t most = properties.totalGlobalMem / 10 * 9;
  ABSL_ASSIGN_OR_RETURN(auto device, DevicePool::Make(gpu, std::min(shared.device_bytes, most)));
  std::shared_ptr<KernelCache>& kernels = shared.kernels[architecture];
  if (kernels == nullptr) kernels = std::make_shared<KernelCache>(gpu, architecture);
  ABSL_ASSIGN_OR_RETURN(std::vector<Lookup> lookups, Lookup::Make(properties, kStreams));
  ABSL_ASSIGN_OR_RETURN(const Memory memory, MemoryOf(gpu, properties));
  return std::make_unique<CudaBackend>(gpu, properties, memory, kernels, shared.pinned,
                                       std::move(device), std::move(lookups));
}

}  // namespace

absl::StatusOr<std::vector<std::unique_ptr<Backend>>> MakeBackends(const Options& options) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return absl::FailedPreconditionError("no NVIDIA driver is installed");
  }
  int count = 0;
  absl::Status failure = Check(cudaGetDeviceCount(&count));
  Shared shared{options.device_bytes, std::make_shared<PinnedPool>(options.pinned_bytes)};
  std::vector<std::unique_ptr<Backend>> backends;
  for (int gpu = 0; gpu < count; ++gpu) {
    absl::StatusOr<std::unique_ptr<Backend>> backend = MakeBackend(gpu, shared);
    failure.Update(backend.status());
    ABSL_LOG_IF(WARNING, count > 1 && !backend.ok())
        << "GPU " << gpu << " is left out: " << backend.status().message();
    if (backend.ok()) backends.push_back(*std::move(backend));
  }
  if (backends.empty()) {
    return absl::FailedPreconditionError(failure.ok() ? "no GPU is visible" : failure.message());
  }
  return backends;
}

}  // namespace lanewise::cuda
