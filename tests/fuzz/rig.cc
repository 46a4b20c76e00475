#include "tests/fuzz/rig.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/log/absl_check.h"
#include "absl/status/status_macros.h"
#include "kernels/backend/evaluate.h"
#include "kernels/cpu/backend.h"
#include "kernels/cpu/executor.h"
#include "kernels/cpu/scalar.h"
#include "proto/convert.h"
#include "server/request.h"
#include "tests/fuzz/refusal.h"

namespace lanewise::fuzz {
namespace {

absl::Status TooLarge() { return absl::CancelledError("the job is too large to fuzz with"); }

}  // namespace

bool IsTooLarge(const expr::Plan& plan) {
  int64_t work = 0;
  for (const expr::PassPlan& planned : plan.passes) {
    work += planned.elements * (1 + static_cast<int64_t>(planned.pass->cost));
  }
  return work > 2'000'000 || expr::TotalBytes(plan.slots) > 16 << 20;
}

absl::StatusOr<Job> JobOf(const v1::EvaluateRequest& request, std::byte fill) {
  static absl::NoDestructor<expr::Compiler> compiler(cpu::EvaluateScalar, 1 << 20);
  ABSL_RETURN_IF_ERROR(server::WantedDevice(request.device()).status());
  ABSL_ASSIGN_OR_RETURN(server::Inputs inputs, server::InputsOf(request));
  Job job;
  ABSL_ASSIGN_OR_RETURN(job.plan, server::PlanOf(*compiler, request, inputs));
  if (IsTooLarge(job.plan)) return TooLarge();
  for (const server::Input& input : inputs) {
    ABSL_ASSIGN_OR_RETURN(const Tensor tensor, FromMessage(*input.message));
    job.buffers.push_back(tensor.buffer);
  }
  for (const TensorSpec& spec : job.plan.outputs()) {
    const Buffer& buffer = job.buffers.emplace_back(Buffer::OnHost(spec.bytes()).value());
    std::memset(buffer.data(), static_cast<int>(fill), buffer.size());
  }
  return job;
}

absl::StatusOr<std::vector<Tensor>> Reference(const v1::EvaluateRequest& request) {
  ABSL_ASSIGN_OR_RETURN(Job job, JobOf(request));
  cpu::Execute(cpu::Target::Supported().front(), job);
  return OutputsOf(job);
}

std::string_view BytesIn(const Tensor& tensor) {
  return {reinterpret_cast<const char*>(tensor.buffer.data()), tensor.spec.bytes()};
}

void CheckOutputs(const v1::EvaluateResponse& response, const std::vector<Tensor>& expected) {
  ABSL_CHECK_EQ(response.outputs_size(), std::ssize(expected));
  for (int i = 0; i < response.outputs_size(); ++i) {
    const v1::Tensor& output = response.outputs(i);
    v1::Tensor wanted;
    (IsTyped(output) ? ToTypedMessage : ToMessage)(expected[i], &wanted);
    ABSL_CHECK(output.SerializeAsString() == wanted.SerializeAsString())
        << "output " << i << " of " << NameOf(expected[i].spec.dtype)
        << ShapeText(expected[i].spec.shape);
  }
}

// Another back end, whose launches wait in a list.
class Rig::SteppedBackend final : public Backend {
 public:
  SteppedBackend(std::unique_ptr<Backend> real, std::vector<Rig::Launch>& launches)
      : real_(std::move(real)), launches_(launches) {}

  const DeviceInfo& info() const override { return real_->info(); }
  Usage usage() const override { return real_->usage(); }
  absl::Status Probe() override { return real_->Probe(); }
  absl::StatusOr<Buffer> AllocateHost(size_t bytes) override { return real_->AllocateHost(bytes); }
  absl::StatusOr<Buffer> AllocateResident(size_t bytes) override {
    return real_->AllocateResident(bytes);
  }
  absl::Status Copy(const std::byte* from, std::byte* to, size_t bytes) override {
    return real_->Copy(from, to, bytes);
  }
  Estimate EstimateFor(const expr::Plan& plan) const override { return real_->EstimateFor(plan); }
  bool TryPrepare(Job& job) override { return real_->TryPrepare(job); }
  void Prepare(Job& job, Prepared prepared) override { real_->Prepare(job, std::move(prepared)); }
  void Launch(std::vector<Job*> jobs, Finished finished) override {
    launches_.push_back({real_.get(), std::move(jobs), std::move(finished)});
  }

 private:
  const std::unique_ptr<Backend> real_;
  std::vector<Rig::Launch>& launches_;
};

Rig& Rig::Any(Choices& choices) {
  // Starting threads for every run would take longer than the run.
  static absl::NoDestructor<std::array<std::unique_ptr<Rig>, 2>> rigs;
  const bool with_gpu = choices.OneIn(2);
  std::unique_ptr<Rig>& rig = (*rigs)[with_gpu ? 1 : 0];
  if (rig == nullptr || rig->faults_.fatal) rig = std::make_unique<Rig>(with_gpu);
  rig->faults_.compile = with_gpu && choices.OneIn(8);
  return *rig;
}

Rig::Rig(bool with_gpu)
    : compiler_(cpu::EvaluateScalar, 1 << 20),
      placement_(MakeBackends(with_gpu), /*prefer_gpu=*/false,
                 absl::FailedPreconditionError("there is none")) {}

std::vector<std::unique_ptr<Backend>> Rig::MakeBackends(bool with_gpu) {
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(cpu::MakeBackend({.threads = 2}).value());
  if (with_gpu) backends.push_back(test::MakeFakeGpu(faults_, limits_.memory_bytes / 2));
  for (std::unique_ptr<Backend>& backend : backends) {
    backend = std::make_unique<SteppedBackend>(std::move(backend), launches_);
  }
  return backends;
}

bool Rig::Step(Choices& choices) {
  if (launches_.empty()) return false;
  std::swap(launches_[choices.Below(launches_.size())], launches_.back());
  Launch launch = std::move(launches_.back());
  launches_.pop_back();
  if (launch.jobs.size() > 1) choices.Reach("shared launch");
  for (Job* job : launch.jobs) {
    IsTooLarge(job->plan) ? void(job->status = TooLarge()) : LaunchAndWait(*launch.backend, {job});
  }
  std::move(launch.finished)();
  return true;
}

void Rig::CheckFailure(const absl::Status& failure, const absl::Status& expected) const {
  const bool for_room = absl::IsResourceExhausted(failure) || absl::IsUnavailable(failure);
  const bool for_device =
      (absl::IsFailedPrecondition(failure) && placement_.WorkingGpus() == 0) ||
      (absl::IsInternal(failure) && (faults_.compile || faults_.fatal)) ||
      // An operation hears of lost tensors if the next one drops them before the stream can close.
      (absl::IsAborted(failure) && faults_.fatal);
  const bool for_input =
      !expected.ok() && (BlamesInput(failure) || failure.code() == expected.code());
  ABSL_CHECK(for_room || for_device || for_input) << failure << ", where " << expected << " is due";
}

void Rig::CheckIdle() const {
  ABSL_CHECK(launches_.empty());
  ABSL_CHECK_EQ(memory_.used(), size_t{0});
  for (const auto& gpu : placement_.gpus()) {
    ABSL_CHECK_EQ(gpu->backend().usage().resident_bytes, size_t{0});
  }
}

}  // namespace lanewise::fuzz
