#include "server/placement.h"

#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/str_cat.h"

namespace lanewise::server {

Placement::Placement(std::vector<std::unique_ptr<Backend>> backends,
                     std::optional<DeviceKind> preferred, absl::Status no_gpu)
    : preferred_(preferred), no_gpu_(std::move(no_gpu)) {
  for (std::unique_ptr<Backend>& backend : backends) {
    queues_.push_back(std::make_unique<DeviceQueue>(std::move(backend)));
  }
}

absl::StatusOr<DeviceQueue*> Placement::Choose(Job& job, std::optional<DeviceKind> wanted) const {
  const std::optional<DeviceKind> kind = wanted ? wanted : preferred_;
  if (kind == DeviceKind::kCpu || (!kind && queues_.size() == 1)) return &cpu();
  DeviceQueue* best = nullptr;
  absl::Duration soonest = absl::InfiniteDuration();
  for (const std::unique_ptr<DeviceQueue>& queue : queues_) {
    if (kind && queue->backend().info().kind != kind) continue;
    const absl::Duration time = queue->FinishingTime(job.plan);
    if (time >= soonest) continue;
    best = queue.get();
    soonest = time;
  }
  if (best == nullptr) return NoGpu();
  return kind || best->backend().TryPrepare(job) ? best : &cpu();
}

DeviceQueue* Placement::NextGpu() const {
  return queues_.size() == 1 ? nullptr : queues_[1 + turn_++ % (queues_.size() - 1)].get();
}

absl::Status Placement::NoGpu() const {
  return absl::FailedPreconditionError(
      absl::StrCat("the request asks for CUDA, but ", no_gpu_.message()));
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
