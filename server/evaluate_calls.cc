#include "server/evaluate_calls.h"

#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/expr/limits.h"
#include "server/codec.h"
#include "server/request.h"

namespace lanewise::server {

void EvaluateCall::Handle(grpc::ByteBuffer& request, Gate::Slot slot) {
  Admission admission(engine(), interest());
  const absl::Status status = Admit(request, admission);
  slot.reset();
  status.ok() ? std::move(admission).Submit() : Fail(status);
}

absl::Status EvaluateCall::Admit(grpc::ByteBuffer& bytes, Admission& admission) {
  v1::EvaluateRequest request;
  ABSL_RETURN_IF_ERROR(Decode(bytes, request));
  return admission.Add(request, response_, [this](absl::StatusOr<MemoryBudget::Grant> memory) {
    memory.ok() ? Succeed(response_, *std::move(memory)) : Fail(memory.status());
  });
}

void EvaluateBatchCall::Handle(grpc::ByteBuffer& request, Gate::Slot slot) {
  Admission admission(engine(), interest());
  const absl::Status status = Admit(request, admission);
  slot.reset();
  if (!status.ok()) return Fail(status);
  std::move(admission).Submit();
  CountDown();
}

absl::Status EvaluateBatchCall::Admit(grpc::ByteBuffer& bytes, Admission& admission) {
  google::protobuf::Arena arena;
  auto& batch = *google::protobuf::Arena::Create<v1::EvaluateBatchRequest>(&arena);
  ABSL_RETURN_IF_ERROR(Decode(bytes, batch));
  if (batch.requests_size() > kMaxBatchRequests) {
    return expr::OverLimit("the batch", kMaxBatchRequests, "requests");
  }
  memory_.resize(batch.requests_size());
  unfinished_ += batch.requests_size();
  for (int i = 0; i < batch.requests_size(); ++i) {
    v1::Result& result = *response_.add_results();
    const auto respond = [this, i](absl::StatusOr<MemoryBudget::Grant> memory) {
      if (memory.ok()) memory_[i] = std::move(*memory);
      Settle(*response_.mutable_results(i), memory.status());
    };
    const absl::Status status =
        admission.Add(batch.requests(i), *result.mutable_response(), respond);
    if (!status.ok()) Settle(result, status);
  }
  return absl::OkStatus();
}

void EvaluateBatchCall::Settle(v1::Result& result, const absl::Status& status) {
  SetStatus(status, result);
  if (!status.ok()) result.clear_response();
  CountDown();
}

void EvaluateBatchCall::CountDown() {
  if (--unfinished_ == 0) Succeed(response_);
}

}  // namespace lanewise::server
