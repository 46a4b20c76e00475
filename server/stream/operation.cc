#include "server/stream/operation.h"

#include <utility>

#include "kernels/tensor/text.h"
#include "proto/convert.h"
#include "server/request.h"

namespace lanewise::server {

absl::Status Operation::AddChunk(
    std::string_view input, absl::Cord /*data*/) {  // NOLINT(performance-unnecessary-value-param)
  return absl::InvalidArgumentError("there is no chunked input named " + Quoted(input));
}

std::optional<v1::EvaluateStreamResponse> Operation::TakeReply() {
  if (!HasFailed()) return NextReply();
  if (!IsIdle()) return std::nullopt;
  v1::EvaluateStreamResponse reply;
  SetStatus(failure_, *reply.mutable_result());
  return reply;
}

v1::EvaluateStreamResponse Operation::Success() {
  v1::EvaluateStreamResponse reply;
  SetStatus(absl::OkStatus(), *reply.mutable_result());
  return reply;
}

absl::StatusOr<size_t> Arrival::Accept(size_t bytes) {
  if (bytes > expected_ - received_) {
    return absl::InvalidArgumentError(
        absl::StrCat("its chunks have more than its ", expected_, " bytes"));
  }
  return std::exchange(received_, received_ + bytes);
}

absl::StatusOr<TensorSpec> ChunkedSpecOf(const v1::Tensor& message) {
  if (IsTyped(message) || !message.data().empty()) {
    return absl::InvalidArgumentError("a chunked tensor has only a dtype and a shape");
  }
  return DeclaredSpecOf(message);
}

}  // namespace lanewise::server
