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
  Tensor tensor;
  MemoryBudget::Grant memory;
};

// Not thread-safe.
class KeptTensors {
 public:
  explicit KeptTensors(const Placement& placement)
      : placement_(placement), gpu_(placement.NextGpu()) {}

  // NOT_FOUND if there is none.
  absl::StatusOr<std::shared_ptr<const Kept>> Find(std::string_view name) const;
  absl::Status Drop(std::string_view name);

  // Whether tensors of these names may be kept.
  absl::Status CheckRoomFor(absl::Span<const std::string> names) const;
  void Keep(const std::string& name, std::shared_ptr<const Kept> kept) {
    tensors_[name] = std::move(kept);
  }

  // Where this stream keeps tensors: always on the same GPU, so that any of them can meet.
  absl::StatusOr<DeviceQueue*> Home(std::optional<DeviceKind> wanted) const;

 private:
  const Placement& placement_;
  DeviceQueue* const gpu_;  // Null if there is none.
  absl::flat_hash_map<std::string, std::shared_ptr<const Kept>> tensors_;
};

// Copies `bytes` to `offset` in a buffer of `backend`, be it in host or in GPU memory.
absl::Status CopyInto(Backend& backend, absl::Cord bytes, const Buffer& buffer, size_t offset);

}  // namespace lanewise::server
