#include <cmath>

#include "kernels/expr/window.h"
#include "tests/kernels/fixture.h"

namespace lanewise::test {
namespace {

using enum DType;
using testing::ElementsAre;

// The stated order: the first part of any run is the largest power of two that leaves a rest.
float TreeSum(absl::Span<const double> values) {
  if (values.size() == 1) return static_cast<float>(values[0]);
  const size_t first = std::bit_floor(values.size() - 1);
  return TreeSum(values.first(first)) + TreeSum(values.subspan(first));
}

Tensor Noise(DType dtype, Shape shape, Random& random) {
  Tensor tensor = *Tensor::OnHost({dtype, std::move(shape)});
  std::normal_distribution<double> normal(1, 10);
  for (int64_t i = 0; i < tensor.spec.elements(); ++i) {
    Put(tensor, i, std::complex(normal(random), normal(random)));
  }
  return tensor;
}

LANEWISE_ON_EVERY_BACKEND(Reductions);

TEST_P(Reductions, AddInOneFixedTree) {
  Random random(11);
  for (const Shape& shape : {Shape{1, 1},
                             {1, 3},
                             {5000, 1},
                             {3001, 2},
                             {3000, 3},
                             {700, 12},
                             {150, 56},
                             {90, 100},
                             {43, 256},
                             {21, 441},
                             {70, 129},
                             {9, 1024},
                             {5, 2500},
                             {3, 4096},
                             {3, 4097},
                             {2, 100'004},
                             {1, 17'000'001}}) {
    SCOPED_TRACE(ShapeText(shape));
    const Tensor x = Noise(kFloat32, shape, random);
    const std::vector<double> values = ValuesOf(x);
    std::vector<double> sums(shape[0]);
    for (int64_t row = 0; row < shape[0]; ++row) {
      sums[row] = TreeSum(absl::MakeSpan(values).subspan(row * shape[1], shape[1]));
    }
    const auto outputs = TryRun(backend(), "sum(x, dim=-1), sum(x)", {{"x", x}}).value();
    EXPECT_TRUE(SameBits(outputs[0], VectorOf(kFloat32, sums)));
    EXPECT_TRUE(SameBits(outputs[1], TensorOf(kFloat32, {}, {TreeSum(values)})));
  }
}

TEST_P(Reductions, FindTheEndsInEveryPlace) {
  for (const DType dtype : {kUint8, kInt16, kInt32, kFloat32, kFloat64}) {
    for (const int64_t side : {1, 2, 3, 7, 16, 33, 64, 100, 300}) {
      const Tensor x = TensorOf(dtype, {side, side}, {5});
      std::vector<double> largest(side);
      for (int64_t i = 0; i < side; ++i) {
        largest[i] = 6 + i % 100;
        Put(x, i * side + i, largest[i]);
      }
      const auto ends = TryRun(backend(), "amax(x, -1), 120 - amin(120 - x, -1)", {{"x", x}});
      for (const Tensor& end : ends.value()) {
        EXPECT_TRUE(SameBits(end, VectorOf(dtype, largest))) << NameOf(dtype) << " " << side;
      }
    }
  }
}

TEST_P(Reductions, LetOneBoolDecideItsOwnRowAlone) {
  constexpr int64_t kColumns = 30'000;
  const Tensor x = TensorOf(kBool, {6, kColumns}, {0});
  for (const int64_t at : {int64_t{0}, 2 * kColumns + 4096, 5 * kColumns - 1}) Put(x, at, true);
  const auto run = [&](std::string_view text) { return RunOne(backend(), text, {{"x", x}}); };
  EXPECT_TRUE(SameBits(run("any(x, -1)"), VectorOf(kBool, {1, 0, 1, 0, 1, 0})));
  EXPECT_TRUE(SameBits(run("all(~x, -1)"), VectorOf(kBool, {0, 1, 0, 1, 0, 1})));
  EXPECT_TRUE(SameBits(run("any(x) & ~all(x)"), TensorOf(kBool, {}, {1})));
}

TEST_P(Reductions, FindAFaultBehindTheBoolThatDecides) {
  const Tensor k = TensorOf(kInt8, {10'000}, {1});
  Put(k, 9'999, int64_t{0});
  EXPECT_THAT(TryRun(backend(), "any(1 // k)", {{"k", k}}),
              FailsWith(absl::StatusCode::kInvalidArgument, "by zero"));
}

TEST_P(Reductions, AddComplexNumbersPartByPart) {
  Random random(16);
  for (const DType dtype : {kComplex64, kComplex128}) {
    for (const int64_t columns : {1, 3, 100, 5000}) {
      const auto sums = TryRun(backend(), "sum(z, -1), complex(sum(real(z), -1), sum(imag(z), -1))",
                               {{"z", Noise(dtype, {37, columns}, random)}});
      EXPECT_TRUE(SameBits(sums.value()[0], sums.value()[1])) << NameOf(dtype) << " " << columns;
    }
  }
}

TEST_P(Reductions, KeepTheirBound) {
  constexpr int64_t kCount = 3'000'000;
  const std::vector<double> results = {
      ValuesOf(RunOne(backend(), "sum(x) / 3e6", {{"x", TensorOf(kFloat32, {kCount}, {0.1})}}))[0],
      ValuesOf(RunOne(backend(), "mean(x)", {{"x", TensorOf(kFloat32, {kCount}, {0.1})}}))[0]};
  for (const double result : results) {
    EXPECT_NEAR(result, 0.1F, (1 + std::log2(kCount)) * UlpOf(kFloat32, 0.1));
  }
  EXPECT_THAT(ValuesOf(RunOne(backend(), "mean(x)", {{"x", TensorOf(kFloat16, {100'000}, {100})}})),
              ElementsAre(100));
}

TEST_P(Reductions, GiveTheSameBitsInEveryDTypeFusedOrNot) {
  Random random(12);
  for (const DTypeInfo& info : kDTypes) {
    const bool whole = info.category < Category::kFloat;
    const Inputs inputs = {{"x", whole ? RandomBits(info.dtype, {6, 4112}, random)
                                       : Noise(info.dtype, {6, 4112}, random)}};
    const Inputs squares = {{"y", RunOne(ReferenceBackend(), "x * x", inputs)}};
    const std::string all = info.category == Category::kComplex
                                ? "sum(y), mean(y, -1), any(y)"
                                : "sum(y), mean(y, -1), amax(y, -1), amin(y), all(y, -1)";
    const auto actual = TryRun(backend(), "y = x * x; " + all, inputs).value();
    const auto expected = TryRun(ReferenceBackend(), all, squares).value();
    for (size_t i = 0; i < actual.size(); ++i) {
      EXPECT_TRUE(SameBits(actual[i], expected[i])) << info.name << " " << i;
    }
  }
}

TEST_P(Reductions, FollowTheirRules) {
  const Inputs inputs = {{"k", TensorOf(kInt8, {2, 3}, {100, 100, 100, -5, -7, 0})},
                         {"x", VectorOf(kFloat32, {-0.0, -0.0, -0.0})},
                         {"n", VectorOf(kFloat32, {1, -NAN, 3})},
                         {"none", TensorOf(kFloat32, {2, 0}, {})}};
  const auto run = [&](std::string_view expression) {
    return RunOne(backend(), expression, inputs);
  };
  EXPECT_TRUE(SameBits(run("sum(k, dim=-1)"), VectorOf(kInt64, {300, -12})));
  EXPECT_TRUE(SameBits(run("mean(k)"), TensorOf(kFloat64, {}, {48})));
  EXPECT_TRUE(SameBits(run("amax(k, 1, keepdim=True)"), TensorOf(kInt8, {2, 1}, {100, 0})));
  EXPECT_TRUE(SameBits(run("amin(k)"), TensorOf(kInt8, {}, {-7})));
  EXPECT_TRUE(SameBits(run("all(k, -1)"), VectorOf(kBool, {1, 0})));
  EXPECT_TRUE(SameBits(run("sum(transpose(k, 0, 1) > 0, -1)"), VectorOf(kInt64, {1, 1, 1})));
  EXPECT_TRUE(
      SameBits(run("k - mean(k, -1, True)"), TensorOf(kFloat64, {2, 3}, {0, 0, 0, -1, -3, 4})));
  EXPECT_TRUE(SameBits(run("-sum(x) / 2"), TensorOf(kFloat32, {}, {0})));
  EXPECT_TRUE(SameBits(run("amax(n)"), TensorOf(kFloat32, {}, {NAN})));
  EXPECT_TRUE(SameBits(run("sum(none, -1)"), VectorOf(kFloat32, {0, 0})));
  EXPECT_TRUE(SameBits(run("mean(none)"), TensorOf(kFloat32, {}, {NAN})));
  EXPECT_TRUE(SameBits(run("all(none) & ~any(none)"), TensorOf(kBool, {}, {1})));
  EXPECT_THAT(TryRun(backend(), "amax(none)", inputs),
              FailsWith(absl::StatusCode::kInvalidArgument, "no elements"));
  EXPECT_THAT(TryRun(backend(), "sum(k, 0)", inputs),
              FailsWith(absl::StatusCode::kInvalidArgument, "transpose first"));
  EXPECT_THAT(TryRun(backend(), "sum(1 // k)", inputs),
              FailsWith(absl::StatusCode::kInvalidArgument, "by zero"));
}

LANEWISE_ON_EVERY_BACKEND(Windows);

TEST_P(Windows, AddUpToTheWhole) {
  Random random(13);
  const Inputs inputs = {{"x", RandomBits(kFloat32, {3, 50, 70}, random)},
                         {"t", RandomBits(kInt16, {3, 70, 50}, random)},
                         {"r", RandomBits(kInt8, {70}, random)}};
  constexpr char kExpression[] = "x * transpose(t, 1, 2) + r";
  const Tensor expected = RunOne(ReferenceBackend(), kExpression, inputs);
  const std::unique_ptr<Job> whole =
      MakeJob(SharedCompiler(), backend(), {kExpression, inputs}).value();
  ASSERT_TRUE(expr::HasWindows(whole->plan));
  EXPECT_TRUE(expr::IsReadInOrder(whole->plan, 0));
  EXPECT_FALSE(expr::IsReadInOrder(whole->plan, 1));
  for (const int64_t most : {33, 1000, 8000}) {
    const Tensor actual = RandomBits(kFloat32, expected.spec.shape, random);
    for (int64_t first = 0; first < actual.spec.elements();) {
      Job job{expr::WindowOf(whole->plan, {0}, first, most), whole->buffers};
      const size_t bytes = job.plan.outputs()[0].bytes();
      job.buffers[0] = Buffer::OnHost(bytes).value();
      std::copy_n(inputs[0].tensor.buffer.data() + first * 4, bytes, job.buffers[0].data());
      ASSERT_EQ(PrepareAndWait(backend(), job), absl::OkStatus());
      LaunchAndWait(backend(), {&job});
      std::copy_n(job.buffers[3].data(), bytes, actual.buffer.data() + first * 4);
      first += job.plan.outputs()[0].elements();
    }
    EXPECT_TRUE(SameBits(actual, expected)) << most;
  }
}

}  // namespace
}  // namespace lanewise::test
