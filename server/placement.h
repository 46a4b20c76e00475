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

// Thread-safe.
class Placement {
 public:
  // The first back end is the CPU's. `preferred` stands in where a request names no device.
  // `no_gpu` says why there is none, if so.
  Placement(std::vector<std::unique_ptr<Backend>> backends, std::optional<DeviceKind> preferred,
            absl::Status no_gpu);

  // The device of the wanted kind, or of any, that would finish `job` first. Where the choice is
  // free, a GPU whose kernel is not compiled yet is passed over while it compiles.
  absl::StatusOr<DeviceQueue*> Choose(Job& job, std::optional<DeviceKind> wanted) const;

  // Whether a job that was chosen for so may run on the CPU instead.
  bool IsFree(std::optional<DeviceKind> wanted) const { return !wanted && !preferred_; }

  // Each GPU in turn; null if there is none.
  DeviceQueue* NextGpu() const;

  // The failure of a request for CUDA where there is none.
  absl::Status NoGpu() const;

  // Logs the devices, or why there is no GPU.
  void LogDevices() const;

  DeviceQueue& cpu() const { return *queues_.front(); }
  absl::Span<const std::unique_ptr<DeviceQueue>> queues() const { return queues_; }

 private:
  std::vector<std::unique_ptr<DeviceQueue>> queues_;
  const std::optional<DeviceKind> preferred_;
  const absl::Status no_gpu_;
  mutable std::atomic<size_t> turn_ = 0;
};

}  // namespace lanewise::server
