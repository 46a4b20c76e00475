// The tensors that one stream keeps on the server.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "server/engine.h"

namespace lanewise::server {

// Work that uses it shares it, so it may outlast its name.
struct Kept {
  bool IsOnGpu() const { return tensor.buffer.IsOnGpu(); }

  Tensor tensor;
  MemoryBudget::Grant memory;
};

// Where an operation runs and keeps its tensors.
struct Site {
  // In host memory if the device has no room, and need not be used.
  absl::StatusOr<Buffer> AllocateResident(size_t bytes) const;

  DeviceQueue* queue = nullptr;
  DeviceQueue* fallback = nullptr;  // Null if it must be that device.
};

// Not thread-safe.
class KeptTensors {
 public:
  explicit KeptTensors(const Placement& placement) : placement_(placement) {}

  bool IsEmpty() const { return tensors_.empty(); }
  // ABORTED if some are on a GPU that is lost. With `probe`, asks that GPU first.
  absl::Status CheckIntact(bool probe);

  // NOT_FOUND if there is none.
  absl::StatusOr<std::shared_ptr<const Kept>> Find(std::string_view name) const;
  absl::Status Drop(std::string_view name);

  // Whether tensors of these names may be kept.
  absl::Status CheckRoomFor(absl::Span<const std::string> names) const;
  void Keep(const std::string& name, std::shared_ptr<const Kept> kept) {
    tensors_[name] = std::move(kept);
  }

  // Where this stream keeps tensors: always on the same GPU, so that any of them can meet.
  absl::StatusOr<Site> Home(std::optional<DeviceKind> wanted);

 private:
  const Placement& placement_;
  DeviceQueue* gpu_ = nullptr;  // Null until one is needed, or if there is none.
  absl::Status loss_;           // Once seen it stays, even if the lost tensors are dropped.
  absl::flat_hash_map<std::string, std::shared_ptr<const Kept>> tensors_;
};

// Copies `bytes` to `offset` in a buffer, be it in host memory or in that of the queue's GPU.
absl::Status CopyInto(const DeviceQueue& queue, absl::Cord bytes, const Buffer& buffer,
                      size_t offset);

}  // namespace lanewise::server
