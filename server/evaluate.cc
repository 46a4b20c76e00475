#include "server/evaluate.h"

#include <algorithm>
#include <optional>

#include "absl/status/status_macros.h"
#include "kernels/expr/limits.h"
#include "proto/convert.h"
#include "server/request.h"

namespace lanewise::server {
namespace {

class EvaluateTask final : public Task {
 public:
  EvaluateTask(Metrics& metrics, v1::EvaluateResponse& response, Respond respond)
      : metrics_(metrics), response_(response), respond_(std::move(respond)) {}

  void Finish(const Execution& execution) override {
    if (job.status.ok()) {
      metrics_.Observe(execution);
      AddOutputs(job, typed, response_);
      SetExecution(execution, response_);
    }
    // Before the reply, so that a client that has it finds the memory free.
    job.buffers.clear();
    memory.ShrinkTo(job.status.ok() ? reply_bytes : 0);
    job.status.ok() ? std::move(respond_)(std::move(memory)) : std::move(respond_)(job.status);
  }

  MemoryBudget::Grant memory;
  size_t reply_bytes = 0;
  bool typed = false;

 private:
  Metrics& metrics_;
  v1::EvaluateResponse& response_;
  Respond respond_;
};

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

absl::Status Admission::CheckReply(size_t bytes, bool typed) const {
  if (typed && bytes > kMaxTypedValues * kTypedValueBytes) {
    return expr::OverLimit("the reply", kMaxTypedValues, "typed values");
  }
  if (bytes <= reply_room_) return absl::OkStatus();
  const size_t limit = engine_.limits.message_bytes;
  return expr::OverLimit(absl::StrCat("the reply of ", bytes + limit - reply_room_, " bytes"),
                         limit, "bytes in a message");
}

absl::Status Admission::Add(const v1::EvaluateRequest& request, v1::EvaluateResponse& response,
                            Respond respond) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<DeviceKind> wanted, WantedDevice(request.device()));
  ABSL_ASSIGN_OR_RETURN(Inputs inputs, InputsOf(request));
  auto task = std::make_unique<EvaluateTask>(engine_.metrics, response, std::move(respond));
  Job& job = task->job;
  ABSL_ASSIGN_OR_RETURN(job.plan, PlanOf(engine_.compiler, request, inputs));
  task->interest = &interest_;
  task->typed = AnyIsTyped(inputs);
  task->reply_bytes = ReplyBytes(job.plan.outputs(), task->typed);
  ABSL_RETURN_IF_ERROR(CheckReply(task->reply_bytes, task->typed));
  // A typed reply is a copy of the outputs, and is copied again to be sent.
  const size_t bytes = expr::TotalBytes(job.plan.slots) + (task->typed ? 2 * task->reply_bytes : 0);
  ABSL_ASSIGN_OR_RETURN(task->memory, engine_.memory.Reserve(bytes));
  ABSL_ASSIGN_OR_RETURN(DeviceQueue * queue, Place(engine_.placement, wanted, job));
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    ABSL_RETURN_IF_ERROR(
        InInput(input.name, CopyElements(*input.message, input.spec, job.buffers[i].data())));
  }
  reply_room_ -= task->reply_bytes;
  auto* group = std::ranges::find(tasks_, queue, &decltype(tasks_)::value_type::first);
  if (group == tasks_.end()) {
    group = &tasks_.emplace_back(queue, std::vector<std::unique_ptr<Task>>());
  }
  group->second.push_back(std::move(task));
  return absl::OkStatus();
}

void Admission::Submit() && {
  const bool more_coming = engine_.gate.IsBusy();
  for (auto& [queue, tasks] : tasks_) queue->Submit(std::move(tasks), more_coming);
}

}  // namespace lanewise::server
