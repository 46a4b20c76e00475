#include "client/wire/messages.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"

namespace lanewise::client {

void Encode(const Request& request, v1::EvaluateRequest* message) {
  message->set_expression(request.expression);
  message->set_device(static_cast<v1::Device>(request.device));
  for (const auto& [name, tensor] : request.inputs) {
    ToMessage(tensor, &(*message->mutable_inputs())[name]);
  }
  for (const auto& [name, value] : request.scalars) (*message->mutable_scalars())[name] = value;
  for (const auto& [name, value] : request.int_scalars) {
    (*message->mutable_int_scalars())[name] = value;
  }
}

Reply ReplyHead(const v1::Execution& execution) {
  return {.device = static_cast<Device>(execution.device()), .batch_size = execution.batch_size()};
}

absl::StatusOr<Reply> Decode(const v1::EvaluateResponse& message) {
  Reply reply = ReplyHead(message.execution());
  for (const v1::Tensor& output : message.outputs()) {
    absl::StatusOr<Tensor> tensor = FromMessage(output);
    if (!tensor.ok()) return Unreadable(tensor.status().message());
    reply.outputs.push_back(*std::move(tensor));
  }
  return reply;
}

Outcome FailureIn(const v1::Status& status) {
  Outcome outcome = {absl::Status(static_cast<absl::StatusCode>(status.code()), status.message())};
  if (status.retry_after_millis() > 0) {
    outcome.pushback = absl::Milliseconds(status.retry_after_millis());
  }
  return outcome;
}

absl::Status Unreadable(std::string_view cause) {
  return absl::InternalError(absl::StrCat("cannot read the server's reply: ", cause));
}

}  // namespace lanewise::client
