#include "client/wire/download.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "client/wire/messages.h"
#include "proto/convert.h"

namespace lanewise::client {

absl::Status Download::Take(const v1::EvaluateStreamResponse& message) {
  if (message.has_header()) return Begin(message.header().outputs());
  if (message.has_chunk()) return Append(message.chunk().output(), message.chunk().data());
  if (message.has_result()) return Finish(message.result());
  return absl::OkStatus();  // A kind that a later version added.
}

absl::Status Download::Begin(const google::protobuf::RepeatedPtrField<v1::Tensor>& outputs) {
  if (std::exchange(begun_, true)) return Unreadable("it lists its outputs twice");
  for (const v1::Tensor& output : outputs) {
    const absl::StatusOr<TensorSpec> spec = DeclaredSpecOf(output);
    if (!spec.ok()) return Unreadable(spec.status().message());
    specs_.push_back(*spec);
    if (sink_ != nullptr) missing_.push_back(spec->bytes());
  }
  return sink_ != nullptr ? sink_->Begin(specs_) : absl::OkStatus();
}

absl::Status Download::Append(size_t output, const absl::Cord& bytes) {
  if (output >= missing_.size() || bytes.size() > missing_[output]) {
    return Unreadable("it has more bytes than its outputs hold");
  }
  missing_[output] -= bytes.size();
  return sink_->Append(output, bytes);
}

absl::Status Download::Finish(const v1::Result& result) {
  if (result.status().code() != 0) {
    outcome_ = FailureIn(result.status());
    return absl::OkStatus();
  }
  const auto& outputs = result.response().outputs();
  if (!begun_ || !outputs.empty()) {
    ABSL_RETURN_IF_ERROR(Begin(outputs));
  }
  for (int i = 0; sink_ != nullptr && i < outputs.size(); ++i) {
    ABSL_RETURN_IF_ERROR(Append(i, outputs[i].data()));
  }
  if (std::ranges::any_of(missing_, [](size_t bytes) { return bytes > 0; })) {
    return Unreadable("an output is cut short");
  }
  Reply reply = ReplyHead(result.response().execution());
  for (const TensorSpec& spec : specs_) reply.outputs.push_back({spec});
  outcome_ = {std::move(reply)};
  return absl::OkStatus();
}

}  // namespace lanewise::client
