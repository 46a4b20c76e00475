#include "server/inference/infer_call.h"

#include <utility>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "server/codec.h"

namespace lanewise::server {

void InferCall::Handle(grpc::ByteBuffer& request, Gate::Slot slot) {
  stages_.read = absl::Now();
  Admission admission(engine(), interest());
  const absl::Status status = Admit(request, admission);
  stages_.admitted = absl::Now();
  slot.reset();
  status.ok() ? std::move(admission).Submit() : Refuse(status);
}

absl::Status InferCall::Admit(grpc::ByteBuffer& bytes, Admission& admission) {
  inference::ModelInferRequest request;
  RepeatedBytes raw{inference::ModelInferRequest::kRawInputContentsFieldNumber};
  ABSL_RETURN_IF_ERROR(Decode(bytes, request, raw));
  ABSL_ASSIGN_OR_RETURN(entry_, catalog_.Find(request.model_name(), request.model_version()));
  ABSL_ASSIGN_OR_RETURN(plan_, PlanReply(entry_->model, request));
  ABSL_ASSIGN_OR_RETURN(const v1::EvaluateRequest evaluate,
                        ToEvaluate(entry_->model, request, raw));
  return admission.Add(evaluate, evaluated_, [this](absl::StatusOr<MemoryBudget::Grant> memory) {
    memory.ok() ? Reply(*std::move(memory)) : Refuse(memory.status());
  });
}

void InferCall::Reply(MemoryBudget::Grant memory) {
  stages_.evaluated = absl::Now();
  grpc::ByteBuffer bytes;
  const absl::Status status = EncodeReply(entry_->model, plan_, evaluated_, bytes);
  if (!status.ok()) return Refuse(status);
  entry_->statistics.CountSuccess(stages_, evaluated_.execution());
  Succeed(bytes, std::move(memory));
}

void InferCall::Refuse(const absl::Status& status) {
  if (entry_ == nullptr) return Fail(status);
  entry_->statistics.CountFailure(stages_);
  Fail(InModel(entry_->model.name, status));
}

}  // namespace lanewise::server
