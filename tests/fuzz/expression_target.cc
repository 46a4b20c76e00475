// An expression is refused with a clear message, or gives the same bits on the fastest and the
// portable target, in every byte of its outputs, and leaves its inputs alone.
#include "kernels/backend/evaluate.h"
#include "kernels/cpu/executor.h"
#include "proto/convert.h"
#include "tests/fuzz/generate.h"
#include "tests/fuzz/refusal.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

namespace lanewise::fuzz {
namespace {

void CheckRuns(Choices& choices, const v1::EvaluateRequest& request, Job& first) {
  Job second = JobOf(request, std::byte{0xFF}).value();
  const std::string text = absl::CHexEscape(request.expression());
  std::vector<std::string> inputs;
  for (const TensorSpec& spec : first.plan.inputs()) {
    inputs.emplace_back(BytesIn({spec, first.buffers[inputs.size()]}));
  }
  cpu::Execute(cpu::Target::Supported().front(), first);
  cpu::Execute(cpu::Target::Supported().back(), second);
  CheckStatus(choices, first.status);
  ABSL_CHECK_EQ(first.status.code(), second.status.code()) << text;
  if (first.plan.passes.size() > 1) choices.Reach("several passes");
  if (absl::IsInvalidArgument(first.status)) return choices.Reach("fault");
  ABSL_CHECK_OK(first.status) << text;
  for (size_t slot = 0; slot < first.buffers.size(); ++slot) {
    const TensorSpec& spec = first.plan.slots[slot];
    const std::string_view bytes = BytesIn({spec, first.buffers[slot]});
    ABSL_CHECK(bytes == BytesIn({spec, second.buffers[slot]})) << text;
    ABSL_CHECK(slot >= inputs.size() || bytes == inputs[slot]) << text;
  }
}

}  // namespace

void FuzzExpression(Choices& choices) {
  const std::string expression = AnyExpression(choices);
  v1::EvaluateRequest request = AnyRequest(choices);
  request.set_expression(expression);
  absl::StatusOr<Job> job = JobOf(request);
  if (job.ok()) return CheckRuns(choices, request, *job);
  CheckStatus(choices, job.status());
  ABSL_CHECK(BlamesInput(job.status()) || absl::IsCancelled(job.status())) << job.status();
}

}  // namespace lanewise::fuzz
