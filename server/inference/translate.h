// Between the messages of ModelInfer and those of Evaluate. They share their tensors' bytes.
#pragma once

#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "inference/grpc_service.pb.h"
#include "lanewise/v1/tensor_service.pb.h"
#include "server/codec.h"
#include "server/inference/model.h"

namespace lanewise::server {

inline constexpr std::string_view kNoSharedMemory =
    "shared memory is not supported; send tensors in the request, and take them from the reply";

// What a request asks of its reply.
struct ReplyPlan {
  std::string id;
  absl::InlinedVector<int, 2> outputs;  // Positions among the model's.
};

absl::StatusOr<ReplyPlan> PlanReply(const Model& model,
                                    const inference::ModelInferRequest& request);

// `raw` is the request's raw_input_contents.
absl::StatusOr<v1::EvaluateRequest> ToEvaluate(const Model& model,
                                               const inference::ModelInferRequest& request,
                                               const RepeatedBytes& raw);

// Gives the bytes of a ModelInferResponse.
absl::Status EncodeReply(const Model& model, const ReplyPlan& plan,
                         const v1::EvaluateResponse& evaluated, grpc::ByteBuffer& bytes);

}  // namespace lanewise::server
