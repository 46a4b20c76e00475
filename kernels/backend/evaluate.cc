#include "kernels/backend/evaluate.h"

#include <utility>

#include "absl/status/status_macros.h"
#include "absl/synchronization/notification.h"
#include "kernels/tensor/text.h"

namespace lanewise {

absl::StatusOr<std::unique_ptr<Job>> MakeJob(expr::Compiler& compiler, Backend& backend,
                                             const Evaluation& evaluation) {
  auto job = std::make_unique<Job>();
  expr::Signature signature;
  signature.scalars.assign(evaluation.scalars.begin(), evaluation.scalars.end());
  absl::InlinedVector<Shape, 4> shapes;
  for (const auto& [name, tensor] : evaluation.inputs) {
    ABSL_RETURN_IF_ERROR(CheckedElementCount(tensor.spec.shape).status());
    if (tensor.buffer.size() < tensor.spec.bytes()) {
      return absl::InvalidArgumentError("the buffer of " + Quoted(name) +
                                        " is smaller than its shape");
    }
    signature.inputs.push_back({name, tensor.spec.dtype, tensor.spec.shape.size()});
    shapes.push_back(tensor.spec.shape);
    job->buffers.push_back(tensor.buffer);
  }
  ABSL_ASSIGN_OR_RETURN(auto program, compiler.Compile(evaluation.expression, signature));
  ABSL_ASSIGN_OR_RETURN(job->plan, expr::MakePlan(std::move(program), shapes));
  for (const TensorSpec& output : job->plan.outputs()) {
    ABSL_ASSIGN_OR_RETURN(job->buffers.emplace_back(),
                          evaluation.resident_outputs ? backend.AllocateResident(output.bytes())
                                                      : backend.AllocateHost(output.bytes()));
  }
  ABSL_RETURN_IF_ERROR(PrepareAndWait(backend, *job));
  return job;
}

absl::Status PrepareAndWait(Backend& backend, Job& job) {
  absl::Status result;
  absl::Notification prepared;
  backend.Prepare(job, [&](absl::Status status) {
    result = std::move(status);
    prepared.Notify();
  });
  prepared.WaitForNotification();
  return result;
}

void LaunchAndWait(Backend& backend, std::vector<Job*> jobs) {
  absl::Notification finished;
  backend.Launch(std::move(jobs), [&] { finished.Notify(); });
  finished.WaitForNotification();
}

absl::StatusOr<std::vector<Tensor>> OutputsOf(const Job& job) {
  ABSL_RETURN_IF_ERROR(job.status);
  std::vector<Tensor> outputs;
  for (const TensorSpec& spec : job.plan.outputs()) {
    outputs.push_back({spec, job.buffers[job.plan.inputs().size() + outputs.size()]});
  }
  return outputs;
}

absl::StatusOr<std::vector<Tensor>> Evaluate(expr::Compiler& compiler, Backend& backend,
                                             const Evaluation& evaluation) {
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, MakeJob(compiler, backend, evaluation));
  LaunchAndWait(backend, {job.get()});
  return OutputsOf(*job);
}

}  // namespace lanewise
