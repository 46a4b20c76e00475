// The kernel library behind a C interface, so that Python can run it beside its peers in one
// process and on the same memory. probe.py is the other side.
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "kernels/backend/evaluate.h"
#include "kernels/cpu/backend.h"
#include "kernels/cpu/executor.h"
#include "kernels/cpu/scalar.h"
#include "kernels/cuda/backend.h"
#include "tests/support/row_call.h"

namespace lanewise::test {
namespace {

struct View {
  const char* name;
  std::byte* data;
  int64_t dtype;
  int64_t on_gpu;
  int64_t rank;
  int64_t shape[kMaxRank];
};

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Gives null for success. The text lasts until the thread's next call.
const char* Report(const absl::Status& status) {
  thread_local std::string message;
  message = status.ToString();
  return status.ok() ? nullptr : message.c_str();
}

absl::Status Open(const std::string& device, int threads, Backend** backend) {
  if (device == "cuda") {
    ABSL_ASSIGN_OR_RETURN(auto gpus, cuda::MakeBackends());
    *backend = gpus.front().release();
  } else {
    ABSL_ASSIGN_OR_RETURN(auto cpu, cpu::MakeBackend({threads, device}));
    *backend = cpu.release();
  }
  return absl::OkStatus();
}

// Borrows the inputs, unless they are in host memory and `copy` is set.
absl::Status Prepare(Backend& backend, const char* expression, absl::Span<const View> views,
                     bool copy, Job** job) {
  static expr::Compiler compiler(cpu::EvaluateScalar);
  std::vector<NamedTensor> inputs;
  for (const View& view : views) {
    const TensorSpec spec{static_cast<DType>(view.dtype),
                          Shape(view.shape, view.shape + view.rank)};
    Buffer buffer({std::shared_ptr<void>(), view.data}, spec.bytes(),
                  {view.on_gpu != 0 ? Location::Kind::kDevice : Location::Kind::kHost});
    if (copy) {
      ABSL_ASSIGN_OR_RETURN(buffer, backend.AllocateHost(spec.bytes()));
      std::copy_n(view.data, spec.bytes(), buffer.data());
    }
    inputs.push_back({view.name, {spec, buffer}});
  }
  const bool resident = !views.empty() && views[0].on_gpu != 0;
  ABSL_ASSIGN_OR_RETURN(auto made, MakeJob(compiler, backend, {expression, inputs, {}, resident}));
  *job = made.release();
  return absl::OkStatus();
}

// Null unless the back end would hand the job to its only thread. The peers' one thread is the
// caller's, and two cores of a shared machine are not equally fast.
const cpu::Target* TargetOnThisThread(const Backend& backend, const Job& job) {
  const DeviceInfo& info = backend.info();
  const bool hands_over = info.kind == DeviceKind::kCpu && info.workers == 1 &&
                          backend.EstimateFor(job.plan).work > cpu::kSliceTime;
  return hands_over ? *cpu::Target::Named(info.name) : nullptr;
}

// One line of tab-separated fields.
std::string Describe(const ops::Op& op) {
  std::vector<std::string> operands;
  std::vector<std::string> places;
  for (size_t i = 0; i < op.arity(); ++i) {
    const ops::Role role = op.operands[i];
    const bool is_literal = role == ops::Role::kNumber || role == ops::Role::kOrder;
    const char* kind = is_literal                      ? "literal"
                       : role == ops::Role::kCondition ? "condition"
                                                       : "tensor";
    operands.push_back(absl::StrCat(kind, ",", op.domain[i].low, ",", op.domain[i].high));
    places.push_back(absl::StrCat("{", i, "}"));
  }
  const ops::Function* function = ops::FindFunction(ops::CallNameOf(op));
  std::vector<std::string_view> dtypes;
  for (const DTypeInfo& info : kDTypes) {
    if (op.dtypes.Contains(info.dtype)) dtypes.push_back(info.name);
  }
  return absl::StrJoin(
      std::vector<std::string>{
          std::string(op.formula), std::string(ops::FamilyOf(op)), absl::StrJoin(op.forms, ";"),
          function == nullptr ? "" : absl::StrJoin(function->aliases, " "), std::string(op.summary),
          ops::AccuracyText(op), IsCallable(op) ? CallOf(op, places) : "",
          absl::StrJoin(operands, " "), absl::StrJoin(dtypes, " "), op.to_float ? "to_float" : ""},
      "\t");
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* lanewise_rows() {
  static const std::string kRows = absl::StrJoin(
      ops::AllOps(), "\n", [](std::string* out, const ops::Op& op) { *out += Describe(op); });
  return kRows.c_str();
}

const char* lanewise_open(const char* device, int threads, Backend** backend) {
  return Report(Open(device, threads, backend));
}

const char* lanewise_name(const Backend* backend) { return backend->info().name.c_str(); }

const char* lanewise_prepare(Backend* backend, const char* expression, const View* inputs,
                             int count, int copy, Job** job, double* seconds) {
  const Clock::time_point start = Clock::now();
  const absl::Status status =
      Prepare(*backend, expression, absl::MakeConstSpan(inputs, count), copy != 0, job);
  *seconds = SecondsSince(start);
  return Report(status);
}

const char* lanewise_run(Backend* backend, Job* job, double* seconds) {
  const cpu::Target* target = TargetOnThisThread(*backend, *job);
  const Clock::time_point start = Clock::now();
  target != nullptr ? cpu::Execute(*target, *job) : LaunchAndWait(*backend, {job});
  *seconds = SecondsSince(start);
  return Report(job->status);
}

// Whether there is such an output.
int lanewise_output(const Job* job, int index, View* view) {
  if (index >= std::ssize(job->plan.outputs())) return 0;
  const TensorSpec& spec = job->plan.outputs()[index];
  *view = {"", job->buffers[job->plan.inputs().size() + index].data(),
           static_cast<int64_t>(spec.dtype), 0, std::ssize(spec.shape)};
  std::ranges::copy(spec.shape, view->shape);
  return 1;
}

const char* lanewise_copy(Backend* backend, const std::byte* from, std::byte* to, size_t bytes) {
  return Report(backend->Copy(from, to, bytes));
}

void lanewise_free(Job* job) { delete job; }

}  // extern "C"
#pragma GCC visibility pop

}  // namespace lanewise::test
