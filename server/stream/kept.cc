#include "server/stream/kept.h"

#include <algorithm>
#include <tuple>

#include "absl/status/status_macros.h"
#include "kernels/expr/limits.h"
#include "kernels/tensor/text.h"

namespace lanewise::server {

absl::StatusOr<Buffer> Site::AllocateResident(size_t bytes) const {
  absl::StatusOr<Buffer> buffer = queue->backend().AllocateResident(bytes);
  return buffer.ok() || fallback == nullptr ? std::move(buffer) : queue->AllocateHost(bytes);
}

absl::Status KeptTensors::CheckIntact(bool probe) {
  if (gpu_ == nullptr || !loss_.ok()) return loss_;
  if (probe) gpu_->Probe();
  const auto is_lost = [](const auto& entry) { return entry.second->IsOnGpu(); };
  if (gpu_->health().ok() || std::ranges::none_of(tensors_, is_lost)) return absl::OkStatus();
  loss_ = absl::AbortedError(absl::StrCat(gpu_->health().message(),
                                          ", and the kept tensors with it; open another stream"));
  return loss_;
}

absl::StatusOr<std::shared_ptr<const Kept>> KeptTensors::Find(std::string_view name) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) {
    return absl::NotFoundError("this stream keeps no tensor named " + Quoted(name));
  }
  return found->second;
}

absl::Status KeptTensors::Drop(std::string_view name) {
  return tensors_.erase(name) > 0 ? absl::OkStatus() : Find(name).status();
}

absl::Status KeptTensors::CheckRoomFor(absl::Span<const std::string> names) const {
  constexpr size_t kLongestName = 256;
  size_t count = tensors_.size();
  for (const std::string& name : names) {
    if (name.empty()) return absl::InvalidArgumentError("a kept tensor needs a name");
    if (name.size() > kLongestName) {
      return expr::OverLimit("a kept tensor's name", kLongestName, "bytes");
    }
    if (std::ranges::count(names, name) > 1) {
      return absl::InvalidArgumentError("two outputs are to be kept as " + Quoted(name));
    }
    count += tensors_.contains(name) ? 0 : 1;
  }
  return count <= kMaxKeptTensors ? absl::OkStatus()
                                  : expr::OverLimit("the stream", kMaxKeptTensors, "kept tensors");
}

absl::StatusOr<Site> KeptTensors::Home(std::optional<DeviceKind> wanted) {
  if (gpu_ == nullptr || !gpu_->health().ok()) {
    ABSL_RETURN_IF_ERROR(CheckIntact(/*probe=*/false));
    gpu_ = placement_.NextGpu();
  }
  if (gpu_ == nullptr && wanted == DeviceKind::kCuda) return placement_.NoGpu();
  DeviceQueue& queue = gpu_ == nullptr || wanted == DeviceKind::kCpu ? placement_.cpu() : *gpu_;
  return Site{&queue, placement_.FallbackOf(queue, wanted)};
}

absl::Status CopyInto(const DeviceQueue& queue, absl::Cord bytes, const Buffer& buffer,
                      size_t offset) {
  if (!buffer.IsOnGpu()) {
    std::ignore = absl::CopyCordToSpan(
        bytes, {reinterpret_cast<char*>(buffer.data()) + offset, bytes.size()});
    return absl::OkStatus();
  }
  // The pieces of a Cord are too small to go to the GPU one by one.
  constexpr size_t kStageBytes = 2 << 20;
  ABSL_ASSIGN_OR_RETURN(const Buffer stage,
                        queue.AllocateHost(std::min(bytes.size(), kStageBytes)));
  while (!bytes.empty()) {
    const size_t size =
        absl::CopyCordToSpan(bytes, {reinterpret_cast<char*>(stage.data()), stage.size()});
    ABSL_RETURN_IF_ERROR(queue.backend().Copy(stage.data(), buffer.data() + offset, size));
    bytes.RemovePrefix(size);
    offset += size;
  }
  return absl::OkStatus();
}

}  // namespace lanewise::server
