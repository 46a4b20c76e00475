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
    metrics_.CountRequest(job.status.code());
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

// Gives the job its buffers, with the inputs' elements in them.
absl::Status Fill(const DeviceQueue& queue, const Inputs& inputs, Job& job) {
  for (size_t i = 0; i < inputs.size() + job.plan.outputs().size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(job.buffers.emplace_back(),
                          queue.AllocateHost(job.plan.slots[i].bytes()));
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    ABSL_RETURN_IF_ERROR(
        InInput(input.name, CopyElements(*input.message, input.spec, job.buffers[i].data())));
  }
  return absl::OkStatus();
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

// Work that starts just before its deadline is wasted.
absl::Duration Admission::Patience() const {
  if (interest_.deadline == absl::InfiniteFuture()) return engine_.limits.queue_time;
  return std::min(engine_.limits.queue_time, (interest_.deadline - absl::Now()) / 2);
}

absl::Status Admission::Add(const v1::EvaluateRequest& request, v1::EvaluateResponse& response,
                            Respond respond) {
  absl::Status status = TryAdd(request, response, std::move(respond));
  if (!status.ok()) engine_.metrics.CountRequest(status.code());
  return status;
}

absl::Status Admission::TryAdd(const v1::EvaluateRequest& request, v1::EvaluateResponse& response,
                               Respond respond) {
  ABSL_RETURN_IF_ERROR(interest_.Check());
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
  const size_t bytes = expr::TotalBytes(job.plan.slots) + ProgramBytes(job.plan) +
                       (task->typed ? 2 * task->reply_bytes : 0);
  ABSL_ASSIGN_OR_RETURN(task->memory, engine_.memory.Reserve(bytes));
  ABSL_ASSIGN_OR_RETURN(DeviceQueue * queue, engine_.placement.Choose(job, wanted));
  ABSL_RETURN_IF_ERROR(queue->CheckWait(job.plan, Patience()));
  task->fallback = engine_.placement.FallbackOf(*queue, wanted);
  ABSL_RETURN_IF_ERROR(Fill(*queue, inputs, job));
  reply_room_ -= task->reply_bytes;
  auto* group = std::ranges::find(tasks_, queue, &decltype(tasks_)::value_type::first);
  if (group == tasks_.end()) {
    group = &tasks_.emplace_back(queue, std::vector<std::unique_ptr<Task>>());
  }
  group->second.push_back(std::move(task));
  return absl::OkStatus();
}

void Admission::Submit() && {
  const bool more_coming = engine_.gate.counts().taken > 0;
  for (auto& [queue, tasks] : tasks_) queue->Submit(std::move(tasks), more_coming);
}

}  // namespace lanewise::server
