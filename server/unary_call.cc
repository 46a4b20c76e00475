#include "server/unary_call.h"

#include <utility>

#include "grpcpp/impl/proto_utils.h"
#include "proto/status.h"

namespace lanewise::server {

UnaryCall::UnaryCall(const Engine& engine, grpc::CallbackServerContext& context)
    : engine_(engine), context_(context) {
  if (context.deadline() != std::chrono::system_clock::time_point::max())
    interest_.deadline = absl::FromChrono(context.deadline());
}

RawReactor* UnaryCall::Start() {
  engine_.gate.Enter(*this);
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
  bool owned = false;
  const grpc::Status encoded =
      grpc::SerializationTraits<google::protobuf::Message>::Serialize(reply, &reply_, &owned);
  if (!encoded.ok()) return Fail(FromGrpc(encoded));
  engine_.metrics.CountCall(absl::StatusCode::kOk);
  StartWriteAndFinish(&reply_, {}, grpc::Status::OK);
}

void UnaryCall::Fail(const absl::Status& status) {
  if (absl::IsUnavailable(status)) context_.AddTrailingMetadata("grpc-retry-pushback-ms", "50");
  engine_.metrics.CountCall(status.code());
  Finish(ToGrpc(status));
}

}  // namespace lanewise::server
