#include "server/request.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/tensor/text.h"
#include "proto/convert.h"
#include "server/limits.h"

namespace lanewise::server {

absl::Status InInput(std::string_view name, const absl::Status& status) {
  return status.ok() ? status : InContext("input " + Quoted(name), status);
}

absl::StatusOr<Inputs> InputsOf(const v1::EvaluateRequest& request) {
  Inputs inputs;
  for (const auto& [name, message] : request.inputs()) {
    absl::StatusOr<TensorSpec> spec = SpecOf(message);
    ABSL_RETURN_IF_ERROR(InInput(name, spec.status()));
    inputs.push_back({name, *std::move(spec), &message});
  }
  return inputs;
}

bool AnyIsTyped(const Inputs& inputs) {
  return std::ranges::any_of(inputs, [](const Input& input) {
    return input.message != nullptr && IsTyped(*input.message);
  });
}

absl::StatusOr<expr::Plan> PlanOf(expr::Compiler& compiler, const v1::EvaluateRequest& request,
                                  Inputs& inputs) {
  // A map's order differs from message to message, and would make the cache miss.
  std::ranges::sort(inputs, {}, &Input::name);
  expr::Signature signature;
  absl::InlinedVector<Shape, 4> shapes;
  for (const Input& input : inputs) {
    signature.inputs.push_back({input.name, input.spec.dtype, input.spec.shape.size()});
    shapes.push_back(input.spec.shape);
  }
  for (const auto& [name, value] : request.scalars()) signature.scalars.push_back({name, value});
  for (const auto& [name, value] : request.int_scalars()) {
    signature.scalars.push_back({name, value});
  }
  std::ranges::sort(signature.scalars, {}, &expr::Signature::Scalar::name);
  ABSL_ASSIGN_OR_RETURN(auto program, compiler.Compile(request.expression(), signature));
  return expr::MakePlan(std::move(program), shapes);
}

absl::StatusOr<std::optional<DeviceKind>> WantedDevice(v1::Device device) {
  if (!v1::Device_IsValid(device)) {
    return absl::InvalidArgumentError(absl::StrCat("unknown device number ", device));
  }
  if (device == v1::DEVICE_UNSPECIFIED) return std::nullopt;
  return static_cast<DeviceKind>(device);
}

size_t ProgramBytes(const expr::Plan& plan) {
  constexpr size_t kUncounted = 16 << 10;
  return plan.program->bytes > kUncounted ? plan.program->bytes : 0;
}

size_t ReplyBytes(absl::Span<const TensorSpec> outputs, bool typed) {
  size_t bytes = 0;
  for (const TensorSpec& output : outputs) {
    bytes += typed ? TypedValueCount(output) * kTypedValueBytes : output.bytes();
  }
  return bytes;
}

void AddOutputs(Job& job, bool typed, v1::EvaluateResponse& response) {
  size_t slot = job.plan.inputs().size();
  for (const TensorSpec& spec : job.plan.outputs()) {
    (typed ? ToTypedMessage : ToMessage)({spec, std::move(job.buffers[slot++])},
                                         response.add_outputs());
  }
}

void SetExecution(const Execution& execution, v1::EvaluateResponse& response) {
  v1::Execution& message = *response.mutable_execution();
  message.set_device(static_cast<v1::Device>(execution.device));
  message.set_batch_size(execution.batch_size);
  message.set_queue_nanos(std::max<int64_t>(absl::ToInt64Nanoseconds(execution.queue_time), 0));
  message.set_compute_nanos(std::max<int64_t>(absl::ToInt64Nanoseconds(execution.compute_time), 0));
}

void SetStatus(const absl::Status& status, v1::Result& result) {
  v1::Status& message = *result.mutable_status();
  if (status.ok()) return;
  message.set_code(static_cast<int>(status.code()));
  message.set_message(status.message());
  if (absl::IsUnavailable(status)) message.set_retry_after_millis(kPushbackMillis);
}

}  // namespace lanewise::server
