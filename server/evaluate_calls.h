// The calls of Evaluate and EvaluateBatch.
#pragma once

#include <atomic>
#include <vector>

#include "google/protobuf/arena.h"
#include "server/evaluate.h"
#include "server/unary_call.h"

namespace lanewise::server {

class EvaluateCall final : public UnaryCall {
 public:
  using UnaryCall::UnaryCall;

 private:
  void Handle(grpc::ByteBuffer& request, Gate::Slot slot) override;
  absl::Status Admit(grpc::ByteBuffer& bytes, Admission& admission);

  v1::EvaluateResponse response_;
};

class EvaluateBatchCall final : public UnaryCall {
 public:
  using UnaryCall::UnaryCall;

 private:
  void Handle(grpc::ByteBuffer& request, Gate::Slot slot) override;
  absl::Status Admit(grpc::ByteBuffer& bytes, Admission& admission);
  void Settle(v1::Result& result, const absl::Status& status);
  void CountDown();

  // One for each request.
  std::vector<MemoryBudget::Grant> memory_;
  google::protobuf::Arena arena_;
  v1::EvaluateBatchResponse& response_ =
      *google::protobuf::Arena::Create<v1::EvaluateBatchResponse>(&arena_);
  // The requests that have no result yet, and Handle.
  std::atomic<int> unfinished_ = 1;
};

}  // namespace lanewise::server
