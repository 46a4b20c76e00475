// What every kind of call does with an EvaluateRequest and its reply.
#pragma once

#include <optional>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "kernels/expr/compiler.h"
#include "kernels/expr/plan.h"
#include "lanewise/v1/tensor_service.pb.h"
#include "server/device_queue.h"

namespace lanewise::server {

struct Input {
  std::string_view name;
  TensorSpec spec;
  // Null unless its elements are in the request.
  const v1::Tensor* message = nullptr;
};
using Inputs = absl::InlinedVector<Input, 4>;

// `status`, with the input's name before its message.
absl::Status InInput(std::string_view name, const absl::Status& status);

absl::StatusOr<Inputs> InputsOf(const v1::EvaluateRequest& request);

// Whether the reply is to be typed.
bool AnyIsTyped(const Inputs& inputs);

// Sorts the inputs into the order of the plan's slots.
absl::StatusOr<expr::Plan> PlanOf(expr::Compiler& compiler, const v1::EvaluateRequest& request,
                                  Inputs& inputs);

// Nothing if the server is to choose.
absl::StatusOr<std::optional<DeviceKind>> WantedDevice(v1::Device device);

// What a request holds besides its tensors, where that is much: a short text can compile to a
// program that is a hundred times its size.
size_t ProgramBytes(const expr::Plan& plan);

// The most that the elements take in a reply.
size_t ReplyBytes(absl::Span<const TensorSpec> outputs, bool typed);

// Moves the buffers of a finished job's outputs into the message.
void AddOutputs(Job& job, bool typed, v1::EvaluateResponse& response);

void SetExecution(const Execution& execution, v1::EvaluateResponse& response);

void SetStatus(const absl::Status& status, v1::Result& result);

}  // namespace lanewise::server
