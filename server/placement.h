// Chooses a device for each job. Every choice gives the same bits, so only time matters.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "server/device_queue.h"

namespace lanewise::server {

// Thread-safe. A GPU that is lost is never chosen again.
class Placement {
 public:
  // The first back end is the CPU's. With `prefer_gpu`, a request that names no device runs on a
  // GPU while there is one. `no_gpu` says why there is none, if so.
  Placement(std::vector<std::unique_ptr<Backend>> backends, bool prefer_gpu, absl::Status no_gpu);
  ~Placement();

  // The device of the wanted kind, or of any, that would finish `job` first. Where the choice is
  // free, a GPU whose kernel is not compiled yet is passed over while it compiles.
  absl::StatusOr<DeviceQueue*> Choose(Job& job, std::optional<DeviceKind> wanted) const;

  // Where a job that was placed on `queue` runs if that fails it; null if nowhere.
  DeviceQueue* FallbackOf(const DeviceQueue& queue, std::optional<DeviceKind> wanted) const {
    return wanted || &queue == &cpu() ? nullptr : &cpu();
  }

  // Each working GPU in turn; null if there is none.
  DeviceQueue* NextGpu() const;
  int WorkingGpus() const;
  bool PrefersGpu() const { return prefer_gpu_; }

  // The failure of a request for CUDA where there is none.
  absl::Status NoGpu() const;

  // Logs the devices, or why there is no GPU.
  void LogDevices() const;

  DeviceQueue& cpu() const { return *queues_.front(); }
  absl::Span<const std::unique_ptr<DeviceQueue>> queues() const { return queues_; }
  absl::Span<const std::unique_ptr<DeviceQueue>> gpus() const { return queues().subspan(1); }

 private:
  std::vector<std::unique_ptr<DeviceQueue>> queues_;
  const bool prefer_gpu_;
  const absl::Status no_gpu_;
  mutable std::atomic<size_t> turn_ = 0;
};

}  // namespace lanewise::server
