// The call of ModelInfer.
#pragma once

#include "server/evaluate.h"
#include "server/inference/catalog.h"
#include "server/inference/translate.h"
#include "server/unary_call.h"

namespace lanewise::server {

class InferCall final : public UnaryCall {
 public:
  InferCall(const Engine& engine, grpc::CallbackServerContext& context, Catalog* catalog)
      : UnaryCall(engine, context), catalog_(*catalog) {}

 private:
  void Handle(grpc::ByteBuffer& request, Gate::Slot slot) override;
  absl::Status Admit(grpc::ByteBuffer& bytes, Admission& admission);
  void Reply(MemoryBudget::Grant memory);
  void Refuse(const absl::Status& status);

  Catalog& catalog_;
  Statistics::Stages stages_;
  Catalog::Entry* entry_ = nullptr;  // Once the model has been found.
  ReplyPlan plan_;
  v1::EvaluateResponse evaluated_;
};

}  // namespace lanewise::server
