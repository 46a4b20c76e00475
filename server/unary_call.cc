#include "server/unary_call.h"

#include <utility>

#include "absl/hash/hash.h"
#include "proto/status.h"
#include "server/codec.h"
#include "server/request.h"

namespace lanewise::server {

UnaryCall::UnaryCall(const Engine& engine, grpc::CallbackServerContext& context)
    : engine_(engine), context_(context) {
  if (context.deadline() != std::chrono::system_clock::time_point::max()) {
    interest_.deadline = absl::FromChrono(context.deadline());
  }
}

RawReactor* UnaryCall::Start() {
  engine_.gate.Enter(*this, absl::HashOf(context_.peer()));
  return this;
}

void UnaryCall::OnReadDone(bool ok) {
  Gate::Slot slot = engine_.gate.EndRead(*this);
  if (slot == nullptr) return;
  if (ok) return Handle(request_, std::move(slot));
  Fail(context_.IsCancelled() ? absl::CancelledError("the request was cancelled")
                              : absl::InvalidArgumentError("the call has no request"));
}

void UnaryCall::Succeed(const google::protobuf::Message& reply, MemoryBudget::Grant memory) {
  memory_ = std::move(memory);
  const absl::Status encoded = Encode(reply, reply_);
  if (!encoded.ok()) return Fail(encoded);
  StartWriteAndFinish(&reply_, {}, Conclude(engine_.metrics, context_, absl::OkStatus()));
}

void UnaryCall::Fail(const absl::Status& status) {
  Finish(Conclude(engine_.metrics, context_, status));
}

grpc::Status Conclude(Metrics& metrics, grpc::CallbackServerContext& context,
                      const absl::Status& status) {
  if (absl::IsUnavailable(status)) {
    context.AddTrailingMetadata("grpc-retry-pushback-ms", absl::StrCat(kPushbackMillis));
  }
  metrics.CountCall(status.code());
  return ToGrpc(status);
}

}  // namespace lanewise::server
