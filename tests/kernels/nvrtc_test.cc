// Compiles kernels, which needs no GPU.
#include "kernels/cuda/nvrtc.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <thread>

#include "absl/strings/str_cat.h"
#include "kernels/base/resources.h"
#include "kernels/cuda/codegen.h"
#include "kernels/ops/table.h"
#include "tests/kernels/rows.h"

namespace lanewise::test {
namespace {

std::vector<std::string> SourcesOf(std::string_view expression, const Inputs& inputs,
                                   cuda::Memory memory = cuda::Memory::kHost) {
  const std::unique_ptr<Job> job =
      MakeJob(SharedCompiler(), ReferenceBackend(), {expression, inputs}).value();
  std::vector<std::string> sources;
  for (const expr::PassPlan& planned : job->plan.passes) {
    sources.push_back(cuda::KernelSource(*planned.pass, cuda::KernelShape(planned, memory)));
  }
  return sources;
}

void ExpectAllCompile(const std::vector<std::string>& sources, int architecture) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(AvailableCpus());
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t i = next++; i < sources.size(); i = next++) {
        EXPECT_EQ(cuda::CompileToCubin(sources[i], architecture).status(), absl::OkStatus())
            << sources[i];
      }
    });
  }
}

TEST(Nvrtc, CompilesEveryRowInEveryDType) {
  std::vector<std::string> sources;
  for (const Case& row : CasesForAllRows(2)) {
    sources.push_back(SourcesOf(row.expression, row.inputs).at(0));
  }
  ExpectAllCompile(sources, 90);
}

TEST(Nvrtc, CompilesEveryLayoutForTheOldestArchitecture) {
  const Inputs inputs = {{"x", TensorOf(DType::kFloat32, {64, 64}, {1})},
                         {"s", TensorOf(DType::kComplex128, {}, {1})},
                         {"c", TensorOf(DType::kInt16, {64, 1}, {1})},
                         {"k", TensorOf(DType::kInt8, {64}, {1})}};
  std::vector<std::string> sources;
  for (const char* expression :
       {"x + k", "x * lgamma(c) + (c // 3 > 0)", "transpose(x, 0, 1) * s + 1j",
        "bitcast(x, int32) // k", "-k", "take(x + 1, k, mask=k > 0)", "interleave(k, arange(64))",
        "mean(exp(x), -1)", "sum(x * s)", "any(k)", "isreal(x)", "imag(to(x, float16)) + 1",
        "sum(isfinite(k))", "ldexp(x, k * 0.5)", "ldexp(to(x, float16), to(k, float16))",
        "ldexp(x, k * s)", "k // 3, to(k, uint16) % 3",
        "interleave(to(x, float16), to(-x, float16))"}) {
    for (const cuda::Memory memory : {cuda::Memory::kHost, cuda::Memory::kDevice}) {
      std::ranges::move(SourcesOf(expression, inputs, memory), std::back_inserter(sources));
    }
  }
  sources.push_back(cuda::LookupSource());
  ExpectAllCompile(sources, 75);
}

TEST(Nvrtc, CompilesEverySpacingWithWideIndices) {
  const Inputs inputs = {{"x", TensorOf(DType::kUint8, {64, 64}, {1})},
                         {"c", TensorOf(DType::kUint8, {64, 1}, {1})}};
  const std::unique_ptr<Job> job =
      MakeJob(SharedCompiler(), ReferenceBackend(), {"flip(x, 0) * flip(x, 1) - c * c", inputs})
          .value();
  const expr::PassPlan& planned = job->plan.passes.at(0);
  std::vector<std::string> sources;
  for (const cuda::Memory memory : {cuda::Memory::kHost, cuda::Memory::kDevice}) {
    cuda::KernelShape shape(planned, memory);
    shape.wide = true;
    sources.push_back(cuda::KernelSource(*planned.pass, shape));
  }
  ExpectAllCompile(sources, 90);
}

TEST(Nvrtc, SeesNoNameAndNoConstantOfARequest) {
  const Tensor x = VectorOf(DType::kFloat32, {1, 2});
  EXPECT_EQ(SourcesOf("secret * 12345 # comment", {{"secret", x}}),
            SourcesOf("x * 0.5", {{"x", x}}));
}

// Any two may meet in one expression, so their names must not clash.
TEST(Nvrtc, CompilesAllFamiliesTogether) {
  std::string source = "#include \"kernels/cuda/device/move.cuh\"\n";
  for (const ops::Op& op : ops::AllOps()) {
    if (op.builtin != ops::Builtin::kNone) continue;
    absl::StrAppend(&source, "#include \"kernels/math/", ops::FamilyOf(op), ".h\"\n");
  }
  ExpectAllCompile({source}, 90);
}

TEST(Nvrtc, ReportsAFailure) {
  EXPECT_THAT(cuda::CompileToCubin("not C++", 90), FailsWith(absl::StatusCode::kInternal, "error"));
  EXPECT_THAT(cuda::CheckNvrtc(35), FailsWith(absl::StatusCode::kFailedPrecondition, "sm_35"));
}

}  // namespace
}  // namespace lanewise::test
