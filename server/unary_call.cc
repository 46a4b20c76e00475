#include "server/unary_call.h"

#include <utility>

#include "server/codec.h"

namespace lanewise::server {

UnaryCall::UnaryCall(const Engine& engine, grpc::CallbackServerContext& context)
    : Call(engine, context) {
  if (context.deadline() != std::chrono::system_clock::time_point::max()) {
    interest_.deadline = absl::FromChrono(context.deadline());
  }
}

RawReactor* UnaryCall::Start() {
  if (IsOpenToAll()) {
    Handle(request_, nullptr);
  } else if (const absl::Status access = CheckAccess(); !access.ok()) {
    Fail(access);
  } else {
    engine().gate.Enter(*this, Client());
  }
  return this;
}

void UnaryCall::OnReadDone(bool ok) {
  // An upload that was given up counts as large.
  Gate::Slot slot = engine().gate.EndRead(*this, ok ? request_.Length() : SIZE_MAX);
  if (slot == nullptr) return;
  engine().metrics.received_bytes += request_.Length();
  constexpr size_t kLargeMessage = 2 << 20;
  if (ok && request_.Length() > kLargeMessage) {
    return engine().intake.Post(
        [this, slot = std::move(slot)]() mutable { Handle(request_, std::move(slot)); });
  }
  if (ok) return Handle(request_, std::move(slot));
  Fail(context().IsCancelled() ? absl::CancelledError("the request was cancelled")
                               : absl::InvalidArgumentError("the call has no request"));
}

void UnaryCall::Succeed(const google::protobuf::Message& reply, MemoryBudget::Grant memory) {
  grpc::ByteBuffer encoded;
  const absl::Status status = Encode(reply, encoded);
  status.ok() ? Succeed(encoded, std::move(memory)) : Fail(status);
}

void UnaryCall::Succeed(grpc::ByteBuffer& encoded, MemoryBudget::Grant memory) {
  memory_ = std::move(memory);
  reply_.Swap(&encoded);
  engine().metrics.sent_bytes += reply_.Length();
  LimitTime(/*expendable=*/IsOpenToAll());
  StartWriteAndFinish(&reply_, {}, Conclude(absl::OkStatus()));
}

}  // namespace lanewise::server
