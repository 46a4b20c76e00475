#include "server/evaluate.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/expr/limits.h"
#include "kernels/tensor/text.h"
#include "proto/convert.h"

namespace lanewise::server {
namespace {

struct Input {
  std::string_view name;
  const v1::Tensor* message;
  TensorSpec spec;
};
using Inputs = absl::InlinedVector<Input, 4>;

class EvaluateTask final : public Task {
 public:
  EvaluateTask(Metrics& metrics, Respond respond)
      : metrics_(metrics), respond_(std::move(respond)) {}

  void Finish(const Execution& execution) override {
    absl::StatusOr<Reply> reply =
        job.status.ok() ? absl::StatusOr<Reply>(MakeReply(execution)) : job.status;
    // Before the reply, so that a client that has it finds the memory free.
    job.buffers.clear();
    memory = {};
    std::move(respond_)(std::move(reply));
  }

  MemoryBudget::Grant memory;
  size_t reply_bytes = 0;
  bool typed = false;

 private:
  Reply MakeReply(const Execution& execution) {
    metrics_.Observe(execution);
    Reply reply{.memory = std::move(memory)};
    size_t slot = job.plan.inputs().size();
    for (const TensorSpec& spec : job.plan.outputs()) {
      (typed ? ToTypedMessage : ToMessage)({spec, std::move(job.buffers[slot++])},
                                           reply.message.add_outputs());
    }
    reply.memory.ShrinkTo(reply_bytes);
    v1::Execution& message = *reply.message.mutable_execution();
    message.set_device(static_cast<v1::Device>(execution.device));
    message.set_batch_size(execution.batch_size);
    message.set_queue_nanos(std::max<int64_t>(absl::ToInt64Nanoseconds(execution.queue_time), 0));
    message.set_compute_nanos(
        std::max<int64_t>(absl::ToInt64Nanoseconds(execution.compute_time), 0));
    return reply;
  }

  Metrics& metrics_;
  Respond respond_;
};

absl::Status InInput(std::string_view name, const absl::Status& status) {
  return status.ok() ? status : InContext("input " + Quoted(name), status);
}

// By name, since a map's order differs from message to message.
absl::StatusOr<Inputs> InputsOf(const v1::EvaluateRequest& request) {
  Inputs inputs;
  for (const auto& [name, message] : request.inputs()) {
    absl::StatusOr<TensorSpec> spec = SpecOf(message);
    ABSL_RETURN_IF_ERROR(InInput(name, spec.status()));
    inputs.push_back({name, &message, *std::move(spec)});
  }
  std::ranges::sort(inputs, {}, &Input::name);
  return inputs;
}

absl::StatusOr<expr::Plan> PlanOf(expr::Compiler& compiler, const v1::EvaluateRequest& request,
                                  const Inputs& inputs) {
  expr::Signature signature;
  absl::InlinedVector<Shape, 4> shapes;
  for (const Input& input : inputs) {
    signature.inputs.push_back({input.name, input.spec.dtype, input.spec.shape.size()});
    shapes.push_back(input.spec.shape);
  }
  for (const auto& [name, value] : request.scalars()) signature.scalars.push_back({name, value});
  for (const auto& [name, value] : request.int_scalars())
    signature.scalars.push_back({name, value});
  std::ranges::sort(signature.scalars, {}, &expr::Signature::Scalar::name);
  ABSL_ASSIGN_OR_RETURN(auto program, compiler.Compile(request.expression(), signature));
  return expr::MakePlan(std::move(program), shapes);
}

absl::StatusOr<std::optional<DeviceKind>> WantedDevice(v1::Device device) {
  if (!v1::Device_IsValid(device))
    return absl::InvalidArgumentError(absl::StrCat("unknown device number ", device));
  if (device == v1::DEVICE_UNSPECIFIED) return std::nullopt;
  return static_cast<DeviceKind>(device);
}

// The most that the reply's elements take.
absl::StatusOr<size_t> ReplyBytes(const Limits& limits, absl::Span<const TensorSpec> outputs,
                                  bool typed) {
  size_t bytes = expr::TotalBytes(outputs);
  if (typed) {
    constexpr size_t kLongestVarint = 10;
    int64_t values = 0;
    for (const TensorSpec& output : outputs) values += TypedValueCount(output);
    if (values > kMaxTypedValues)
      return expr::OverLimit("the reply", kMaxTypedValues, "typed values");
    bytes = values * kLongestVarint;
  }
  if (bytes <= limits.message_bytes) return bytes;
  return expr::OverLimit(absl::StrCat("the reply of ", bytes, " bytes"), limits.message_bytes,
                         "bytes in a message");
}

absl::Status Allocate(Backend& backend, Job& job) {
  job.buffers.clear();
  for (size_t i = 0; i < job.plan.inputs().size() + job.plan.outputs().size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(job.buffers.emplace_back(),
                          backend.AllocateHost(job.plan.slots[i].bytes()));
  }
  return absl::OkStatus();
}

// Chooses the device, and gives the job buffers that it reaches.
absl::StatusOr<DeviceQueue*> Place(const Placement& placement, std::optional<DeviceKind> wanted,
                                   Job& job) {
  ABSL_ASSIGN_OR_RETURN(DeviceQueue * queue, placement.Choose(job, wanted));
  absl::Status allocated = Allocate(queue->backend(), job);
  if (!allocated.ok() && placement.IsFree(wanted)) {
    queue = &placement.cpu();
    allocated = Allocate(queue->backend(), job);
  }
  ABSL_RETURN_IF_ERROR(allocated);
  return queue;
}

}  // namespace

absl::StatusOr<Admitted> Admit(const Engine& engine, const v1::EvaluateRequest& request,
                               const Interest& interest, Respond respond) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<DeviceKind> wanted, WantedDevice(request.device()));
  ABSL_ASSIGN_OR_RETURN(const Inputs inputs, InputsOf(request));
  auto task = std::make_unique<EvaluateTask>(engine.metrics, std::move(respond));
  task->interest = &interest;
  task->typed =
      std::ranges::any_of(inputs, [](const Input& input) { return IsTyped(*input.message); });
  Job& job = task->job;
  ABSL_ASSIGN_OR_RETURN(job.plan, PlanOf(engine.compiler, request, inputs));
  ABSL_ASSIGN_OR_RETURN(task->reply_bytes,
                        ReplyBytes(engine.limits, job.plan.outputs(), task->typed));
  // A typed reply is a copy of the outputs, and is copied again to be sent.
  const size_t bytes = expr::TotalBytes(job.plan.slots) + (task->typed ? 2 * task->reply_bytes : 0);
  ABSL_ASSIGN_OR_RETURN(task->memory, engine.memory.Reserve(bytes));
  ABSL_ASSIGN_OR_RETURN(DeviceQueue * queue, Place(engine.placement, wanted, job));
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    ABSL_RETURN_IF_ERROR(
        InInput(input.name, CopyElements(*input.message, input.spec, job.buffers[i].data())));
  }
  return Admitted{queue, std::move(task)};
}

}  // namespace lanewise::server
