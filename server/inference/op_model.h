// Ops as models. Tensor operands are the inputs INPUT0, INPUT1 and so on, and the other arguments
// are the parameters of a request.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "inference/grpc_service.pb.h"
#include "server/inference/model.h"

namespace lanewise::server {

using InferParameters = google::protobuf::Map<std::string, inference::InferParameter>;

// The model that goes by "OP" or "OP_DTYPE". Nothing if there is no such op, and NOT_FOUND if the
// op does not take the dtype.
absl::StatusOr<std::optional<Model>> OpModel(std::string_view name, expr::Compiler& compiler);

// The expression of an op's model for a request with these parameters.
absl::StatusOr<std::string> OpExpression(const Model& model, const InferParameters& parameters);

// The name of the model of the same op for another dtype, if the op takes that.
std::optional<std::string> SiblingName(const Model& model, DType dtype);

}  // namespace lanewise::server
