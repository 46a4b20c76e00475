#include "server/stream/put.h"

#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "proto/convert.h"
#include "server/request.h"

namespace lanewise::server {
namespace {

class PutOperation final : public Operation {
 public:
  PutOperation(KeptTensors& tensors, const DeviceQueue& queue, std::string name,
               std::shared_ptr<Kept> kept)
      : tensors_(tensors),
        queue_(queue),
        name_(std::move(name)),
        arrival_(kept->tensor.spec.bytes()),
        kept_(std::move(kept)) {}

  bool IsReceiving() const override { return !arrival_.IsComplete(); }
  bool IsExclusive() const override { return kept_ != nullptr; }

  absl::Status AddChunk(std::string_view input, absl::Cord data) override {
    if (input != name_) return Operation::AddChunk(input, {});
    const absl::StatusOr<size_t> offset = arrival_.Accept(data.size());
    ABSL_RETURN_IF_ERROR(InInput(name_, offset.status()));
    return CopyInto(queue_, std::move(data), kept_->tensor.buffer, *offset);
  }

  absl::Status Advance() override {
    if (kept_ != nullptr && !IsReceiving()) tensors_.Keep(name_, std::exchange(kept_, nullptr));
    return absl::OkStatus();
  }

 private:
  std::optional<v1::EvaluateStreamResponse> NextReply() override {
    return kept_ == nullptr ? std::optional(Success()) : std::nullopt;
  }

  KeptTensors& tensors_;
  const DeviceQueue& queue_;
  const std::string name_;
  Arrival arrival_;
  std::shared_ptr<Kept> kept_;  // Until it has been handed over.
};

absl::StatusOr<absl::Cord> BytesOf(const v1::Tensor& message) {
  if (!IsTyped(message)) return message.data();
  ABSL_ASSIGN_OR_RETURN(const Tensor tensor, FromMessage(message));
  v1::Tensor raw;
  ToMessage(tensor, &raw);
  return raw.data();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Operation>> StartPut(StreamHost& host, const v1::Put& put) {
  ABSL_RETURN_IF_ERROR(host.kept().CheckRoomFor({put.name()}));
  ABSL_ASSIGN_OR_RETURN(const std::optional<DeviceKind> wanted, WantedDevice(put.device()));
  ABSL_ASSIGN_OR_RETURN(const Site site, host.kept().Home(wanted));
  const absl::StatusOr<TensorSpec> spec =
      put.chunked() ? ChunkedSpecOf(put.tensor()) : SpecOf(put.tensor());
  ABSL_RETURN_IF_ERROR(InInput(put.name(), spec.status()));
  auto kept = std::make_shared<Kept>(Tensor{*spec});
  ABSL_ASSIGN_OR_RETURN(kept->memory, host.engine().memory.Reserve(spec->bytes()));
  ABSL_ASSIGN_OR_RETURN(kept->tensor.buffer, site.AllocateResident(spec->bytes()));
  auto operation =
      std::make_unique<PutOperation>(host.kept(), *site.queue, put.name(), std::move(kept));
  if (!put.chunked()) {
    const absl::StatusOr<absl::Cord> bytes = BytesOf(put.tensor());
    ABSL_RETURN_IF_ERROR(InInput(put.name(), bytes.status()));
    ABSL_RETURN_IF_ERROR(operation->AddChunk(put.name(), *bytes));
  }
  return operation;
}

}  // namespace lanewise::server
