// Between the library's requests and replies and the wire's.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "client/calls/retry.h"
#include "client/request.h"
#include "lanewise/v1/tensor_service.pb.h"

namespace lanewise::client {

// Fills an empty message, which then shares the inputs' buffers.
void Encode(const Request& request, v1::EvaluateRequest* message);

// A reply without its outputs.
Reply ReplyHead(const v1::Execution& execution);

absl::StatusOr<Reply> Decode(const v1::EvaluateResponse& message);

// `status` is not OK.
Outcome FailureIn(const v1::Status& status);

// The failure of a call whose reply breaks the protocol.
absl::Status Unreadable(std::string_view cause);

}  // namespace lanewise::client
