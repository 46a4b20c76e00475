#include "tests/kernels/fixture.h"

namespace lanewise::test {
namespace {

using enum DType;

struct Batch {
  void Add(Backend& backend, const std::string& expression, const Inputs& inputs) {
    owners.push_back(MakeJob(SharedCompiler(), backend, {expression, inputs}).value());
    jobs.push_back(owners.back().get());
    alone.push_back(TryRun(ReferenceBackend(), expression, inputs));
  }

  void ExpectEachAsAlone() const {
    for (size_t i = 0; i < jobs.size(); ++i) {
      ASSERT_EQ(jobs[i]->status, alone[i].status()) << "job " << i;
      if (!alone[i].ok()) continue;
      EXPECT_TRUE(SameBits(OutputsOf(*jobs[i]).value()[0], alone[i]->front())) << "job " << i;
    }
  }

  std::vector<std::unique_ptr<Job>> owners;
  std::vector<Job*> jobs;
  std::vector<absl::StatusOr<std::vector<Tensor>>> alone;
};

// A copy in the memory that the server would put it in.
Tensor InHostBuffer(Backend& backend, const Tensor& tensor) {
  Tensor copy{tensor.spec, backend.AllocateHost(tensor.spec.bytes()).value()};
  std::copy_n(tensor.buffer.data(), tensor.spec.bytes(), copy.buffer.data());
  return copy;
}

LANEWISE_ON_EVERY_BACKEND(Batches);

TEST_P(Batches, EqualLoneRequestsWhateverTheirLengthsAndLiterals) {
  Random random(9);
  Batch batch;
  for (int i = 0; i < 300; ++i) {
    const auto length = static_cast<int64_t>(random() % (i % 10 == 0 ? 30'000 : 70));
    batch.Add(backend(), absl::StrCat("digamma(x) * ", i, ".5"),
              {{"x", InHostBuffer(backend(), RandomBits(kFloat32, {length}, random))}});
  }
  LaunchAndWait(backend(), batch.jobs);
  batch.ExpectEachAsAlone();
}

TEST_P(Batches, MayMixProgramsAndLayouts) {
  Random random(10);
  Batch batch;
  for (int64_t i = 1; i < 40; ++i) {
    const char* expressions[] = {"x + y", "interleave(x, y) * 2", "transpose(x, 0, 1)"};
    batch.Add(backend(), expressions[i % 3],
              {{"x", InHostBuffer(backend(), RandomBits(kInt16, {i * 8, 96}, random))},
               {"y", InHostBuffer(backend(), RandomBits(kInt16, {i % 2 == 0 ? 96 : 1}, random))}});
  }
  LaunchAndWait(backend(), batch.jobs);
  batch.ExpectEachAsAlone();
}

TEST_P(Batches, KeepAFaultToItsOwnRequest) {
  Batch batch;
  for (const int64_t length : {1, 3, 65, 1000, 400'001}) {
    for (const bool faulty : {false, true}) {
      const Tensor divisors = TensorOf(kInt32, {length}, {3, -7});
      if (faulty) Put(divisors, length - 1, int64_t{0});
      batch.Add(backend(), "100 // x", {{"x", divisors}});
      EXPECT_EQ(batch.alone.back().ok(), !faulty);
    }
  }
  LaunchAndWait(backend(), batch.jobs);
  batch.ExpectEachAsAlone();
}

// A GPU takes these through a table.
TEST_P(Batches, GiveLargeHalfTensorsTheBitsOfSmallOnes) {
  if (GetParam() == "portable") GTEST_SKIP() << "it is slow, and has no such path";
  Random random(7);
  for (const DType dtype : {kFloat16, kBFloat16}) {
    const Inputs inputs = {{"x", RandomBits(dtype, {9'000'005}, random)},
                           {"s", TensorOf(dtype, {}, {0.75})}};
    // Tables are kept, so the last differs from the one before it only in a constant.
    for (const char* text : {"lgamma(x * s) + erf(x) * 3", "lgamma(x) * 3", "lgamma(x) * 5"}) {
      const Tensor expected = RunOne(ReferenceBackend(), text, inputs);
      for (int i = 0; i < (GetParam() == "cuda" ? 6 : 1); ++i) {
        EXPECT_TRUE(SameBits(RunResident(backend(), text, inputs), expected)) << text;
      }
    }
  }
}

TEST_P(Batches, StopWhenCancelled) {
  const std::unique_ptr<Job> job =
      MakeJob(SharedCompiler(), backend(), {"lgamma(arange(4e6))"}).value();
  const std::atomic<bool> cancelled = true;
  job->cancelled = &cancelled;
  LaunchAndWait(backend(), {job.get()});
  EXPECT_TRUE(absl::IsCancelled(job->status)) << job->status;
}

TEST_P(Batches, ChainThroughResidentTensors) {
  const Inputs inputs = {{"x", VectorOf(kFloat64, {1, 2, 3})}};
  const Tensor kept = Evaluate(SharedCompiler(), backend(), {"x * 2", inputs, {}, true}).value()[0];
  EXPECT_EQ(kept.buffer.location().kind,
            GetParam() == "cuda" ? Location::Kind::kDevice : Location::Kind::kHost);
  EXPECT_THAT(ValuesOf(RunOne(backend(), "k + 1", {{"k", kept}})), testing::ElementsAre(3, 5, 7));
}

}  // namespace
}  // namespace lanewise::test
