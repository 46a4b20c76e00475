#include "server/placement.h"

#include <algorithm>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/str_cat.h"

namespace lanewise::server {

Placement::Placement(std::vector<std::unique_ptr<Backend>> backends, bool prefer_gpu,
                     absl::Status no_gpu)
    : prefer_gpu_(prefer_gpu), no_gpu_(std::move(no_gpu)) {
  for (std::unique_ptr<Backend>& backend : backends) {
    queues_.push_back(std::make_unique<DeviceQueue>(std::move(backend)));
  }
}

// The GPUs may still hand the CPU work, and a stream's job on the CPU may still look at its GPU.
Placement::~Placement() {
  for (const std::unique_ptr<DeviceQueue>& gpu : gpus()) gpu->AwaitIdle();
  cpu().AwaitIdle();
}

absl::StatusOr<DeviceQueue*> Placement::Choose(Job& job, std::optional<DeviceKind> wanted) const {
  if (wanted == DeviceKind::kCpu) return &cpu();
  DeviceQueue* best = nullptr;
  absl::Duration soonest = absl::InfiniteDuration();
  for (const std::unique_ptr<DeviceQueue>& gpu : gpus()) {
    const absl::Duration time = gpu->FinishingTime(job.plan);
    if (time >= soonest || !gpu->health().ok()) continue;
    best = gpu.get();
    soonest = time;
  }
  if (best == nullptr && wanted) return NoGpu();
  if (best == nullptr) return &cpu();
  if (wanted || prefer_gpu_) return best;
  // A long job takes the cores that move everyone's bytes, and seldom gets them all.
  constexpr int kCoresAreShared = 3;
  absl::Duration on_cpu = cpu().FinishingTime(job.plan);
  if (on_cpu >= cpu().backend().info().longest_short) on_cpu *= kCoresAreShared;
  return soonest < on_cpu && best->backend().TryPrepare(job) ? best : &cpu();
}

DeviceQueue* Placement::NextGpu() const {
  const size_t first = turn_++;
  for (size_t i = 0; i < gpus().size(); ++i) {
    DeviceQueue* gpu = gpus()[(first + i) % gpus().size()].get();
    if (gpu->health().ok()) return gpu;
  }
  return nullptr;
}

int Placement::WorkingGpus() const {
  return static_cast<int>(
      std::ranges::count_if(gpus(), [](const auto& gpu) { return gpu->health().ok(); }));
}

absl::Status Placement::NoGpu() const {
  const absl::Status cause = gpus().empty() ? no_gpu_ : gpus().back()->health();
  return absl::FailedPreconditionError(
      absl::StrCat("the request asks for CUDA, but ", cause.message()));
}

void Placement::LogDevices() const {
  for (const std::unique_ptr<DeviceQueue>& queue : queues_) {
    const DeviceInfo& info = queue->backend().info();
    const bool is_cpu = info.kind == DeviceKind::kCpu;
    ABSL_LOG(INFO) << (is_cpu ? "CPU: " : "GPU: ") << info.name << ", " << info.workers
                   << (is_cpu ? " threads" : " streams");
  }
  ABSL_LOG_IF(INFO, !no_gpu_.ok()) << "No GPU: " << no_gpu_.message();
}

}  // namespace lanewise::server
