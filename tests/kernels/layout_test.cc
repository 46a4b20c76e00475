#include <cstdlib>

#include "tests/kernels/model.h"

namespace lanewise::test {
namespace {

using enum DType;

LANEWISE_ON_EVERY_BACKEND(Indexing);

TEST_P(Indexing, BroadcastsLikeExpanding) {
  const Shape cases[][2] = {{{}, {}},
                            {{5}, {}},
                            {{1}, {1000}},
                            {{700, 3}, {3}},
                            {{70'001, 3}, {3}},
                            {{300, 1}, {2, 1, 1030}},
                            {{700, 3}, {700, 1}},
                            {{9, 1000}, {1000}},
                            {{9, 1000}, {9, 1}},
                            {{300, 1}, {1, 257}},
                            {{200}, {301, 200}},
                            {{1100}, {3, 20, 1100}},
                            {{50, 3, 1}, {50, 1, 3}},
                            {{2, 1, 2, 1, 2, 1, 5}, {3, 1, 3, 1, 3, 1}},
                            {{0, 3}, {3}},
                            {{1500, 1}, {1301}}};
  Random random(2);
  for (const auto& [a_shape, b_shape] : cases) {
    const Tensor a = RandomBits(kFloat32, a_shape, random);
    const Tensor b = RandomBits(kInt16, b_shape, random);
    const Tensor actual = RunOne(backend(), "exp(a) * -b", {{"a", a}, {"b", b}});
    const Shape& shape = actual.spec.shape;
    EXPECT_TRUE(SameBits(actual, RunOne(ReferenceBackend(), "exp(a) * -b",
                                        {{"a", Expanded(a, shape)}, {"b", Expanded(b, shape)}})));
  }
}

TEST_P(Indexing, DividesByAndFaultsOnBroadcastRowsAndColumns) {
  Random random(17);
  const Tensor x = RandomBits(kInt32, {50, 300}, random);
  constexpr char kExpression[] = "t = 1000 // d; x // d + t, x % (t + 1)";
  for (const Shape& shape : {Shape{300}, Shape{50, 1}}) {
    const Tensor d = TensorOf(kInt32, shape, {3, 7, 500, 1, 12});
    const auto actual = TryRun(backend(), kExpression, {{"x", x}, {"d", d}}).value();
    const auto expected =
        TryRun(ReferenceBackend(), kExpression, {{"x", x}, {"d", Expanded(d, x.spec.shape)}})
            .value();
    EXPECT_TRUE(SameBits(actual[0], expected[0]));
    EXPECT_TRUE(SameBits(actual[1], expected[1]));
    Put(d, d.spec.elements() - 1, int64_t{0});
    EXPECT_THAT(TryRun(backend(), "x + 1000 // d", {{"x", x}, {"d", d}}),
                FailsWith(absl::StatusCode::kInvalidArgument, "by zero"));
  }
}

TEST_P(Indexing, ViewsMoveEveryWidthOfElement) {
  Random random(3);
  for (const DType dtype : {kUint8, kBFloat16, kFloat32, kInt64, kComplex128}) {
    for (const Shape& shape : {Shape{3, 1, 5}, Shape{70, 2, 333}, Shape{528, 3, 80}}) {
      SCOPED_TRACE(absl::StrCat(NameOf(dtype), ShapeText(shape)));
      const Tensor x = RandomBits(dtype, shape, random);
      const auto run = [&](std::string_view expression) {
        return RunOne(backend(), expression, {{"x", x}});
      };
      EXPECT_TRUE(SameBits(run("transpose(x, 0, -1)"), Transposed(x, 0, 2)));
      EXPECT_TRUE(SameBits(run("permute(x, [1, 2, 0])"), Transposed(Transposed(x, 0, 1), 1, 2)));
      EXPECT_TRUE(SameBits(run("flip(x, (0, 2))"), Flipped(Flipped(x, 0), 2)));
      EXPECT_TRUE(SameBits(run("transpose(flip(x, 2), 0, 2)"), Transposed(Flipped(x, 2), 0, 2)));
      EXPECT_TRUE(SameBits(run("deinterleave(x, 0)"), Deinterleaved(x, 0)));
      EXPECT_TRUE(SameBits(run("deinterleave(x, 1)"), Deinterleaved(x, 1)));
    }
  }
}

TEST_P(Indexing, SeparatesAndWeavesColours) {
  Random random(11);
  for (const DType dtype : {kUint8, kFloat16, kFloat32, kInt64, kComplex128}) {
    for (const int64_t pixels : {15, 16, 31, 32, 33, 63, 64, 65, 333, 5001}) {
      SCOPED_TRACE(absl::StrCat(NameOf(dtype), " ", pixels));
      for (const int64_t colours : {2, 3, 4}) {
        const Tensor woven = RandomBits(dtype, {2, pixels, colours}, random);
        const Tensor planes = RunOne(backend(), "transpose(x, 1, 2)", {{"x", woven}});
        EXPECT_TRUE(SameBits(planes, Transposed(woven, 1, 2)));
        EXPECT_TRUE(SameBits(RunOne(backend(), "transpose(x, 1, 2)", {{"x", planes}}), woven));
      }
    }
  }
}

TEST_P(Indexing, MixesTransposedAndPlainLoads) {
  Random random(4);
  const Tensor x = RandomBits(kInt32, {1000, 520}, random);
  const Tensor y = RandomBits(kInt8, {520, 1000}, random);
  const Tensor column = RandomBits(kInt16, {520, 1}, random);
  EXPECT_TRUE(SameBits(
      RunOne(backend(), "transpose(x, 0, 1) * y + c", {{"x", x}, {"y", y}, {"c", column}}),
      RunOne(ReferenceBackend(), "t * y + c",
             {{"t", Transposed(x, 0, 1)}, {"y", y}, {"c", Expanded(column, y.spec.shape)}})));
}

TEST_P(Indexing, OutputsKeepTheirOwnShapes) {
  const auto outputs = TryRun(backend(), "t = a + 1; t, t * b, t, 2",
                              {{"a", VectorOf(kInt32, {1})}, {"b", VectorOf(kInt32, {3, 4})}})
                           .value();
  EXPECT_TRUE(SameBits(outputs[0], VectorOf(kInt32, {2})));
  EXPECT_TRUE(SameBits(outputs[1], VectorOf(kInt32, {6, 8})));
  EXPECT_TRUE(SameBits(outputs[2], outputs[0]));
  EXPECT_TRUE(SameBits(outputs[3], TensorOf(kInt64, {}, {2})));
}

TEST_P(Indexing, BroadcastsColumnsOverRowsOfAnyLength) {
  Random random(6);
  for (const int64_t columns : {2, 3, 4, 17, 128, 129, 191, 1000}) {
    for (const DType dtype : {kInt8, kFloat16, kFloat32, kComplex128}) {
      const Shape shape = {(columns < 128 ? 3000 : 300'000) / columns, columns};
      const Inputs inputs = {{"x", RandomBits(dtype, shape, random)},
                             {"c", RandomBits(dtype, {shape[0], 1}, random)},
                             {"r", RandomBits(dtype, {columns}, random)}};
      Inputs whole = inputs;
      for (NamedTensor& input : whole) input.tensor = Expanded(input.tensor, shape);
      for (const char* text : {"x * c", "flip(c, 0) - r", "x == c", "x * c + 2", "c * c + x"}) {
        EXPECT_TRUE(SameBits(RunOne(backend(), text, inputs), RunOne(backend(), text, whole)))
            << text << " with " << columns << " columns of " << NameOf(dtype);
      }
    }
  }
}

TEST_P(Indexing, InterleavesAndSplits) {
  const Inputs inputs = {{"a", TensorOf(kInt16, {2, 2}, {1, 2, 3, 4})},
                         {"b", VectorOf(kFloat32, {0.5, 1.5})}};
  EXPECT_TRUE(SameBits(RunOne(backend(), "interleave(a, b)", inputs),
                       TensorOf(kFloat32, {2, 4}, {1, 0.5, 2, 1.5, 3, 0.5, 4, 1.5})));
  EXPECT_TRUE(SameBits(RunOne(backend(), "-flip(interleave(b, 0), 0)", inputs),
                       VectorOf(kFloat32, {-0.0, -1.5, -0.0, -0.5})));
  Random random(5);
  const Tensor x = RandomBits(kFloat64, {300, 1002}, random);
  EXPECT_TRUE(SameBits(
      RunOne(backend(), "interleave(deinterleave(x, 0), deinterleave(x, 1))", {{"x", x}}), x));
  const Inputs bytes = {{"a", RandomBits(kUint8, {70'003}, random)}};
  EXPECT_TRUE(
      SameBits(RunOne(backend(), "deinterleave(interleave(~a, a), 1)", bytes), bytes[0].tensor));
}

TEST_P(Indexing, CountsWithArange) {
  EXPECT_TRUE(SameBits(RunOne(backend(), "arange(3)"), VectorOf(kInt64, {0, 1, 2})));
  EXPECT_TRUE(
      SameBits(RunOne(backend(), "arange(10, 0, -4, dtype=uint8)"), VectorOf(kUint8, {10, 6, 2})));
  EXPECT_TRUE(SameBits(RunOne(backend(), "flip(arange(0, 1, 0.25), 0)"),
                       VectorOf(kFloat64, {0.75, 0.5, 0.25, 0})));
  const std::vector<double> counted = ValuesOf(RunOne(backend(), "arange(20000)"));
  for (size_t i = 0; i < counted.size(); ++i) ASSERT_EQ(counted[i], i);
  EXPECT_EQ(RunOne(backend(), "arange(5, 5)").spec.shape, Shape{0});
  EXPECT_TRUE(SameBits(RunOne(backend(), "arange(7, 8) + x", {{"x", VectorOf(kInt64, {1, 2})}}),
                       VectorOf(kInt64, {8, 9})));
  EXPECT_EQ(At(RunOne(backend(), "arange(2 ** 24 + 3, dtype=float32)"), (1 << 24) + 2),
            Number(0x1p24 + 2));
}

TEST_P(Indexing, TakesOnlyWhatIsInRange) {
  const Inputs inputs = {{"x", TensorOf(kFloat32, {2, 2}, {10, 20, 30, 40})},
                         {"i", VectorOf(kInt32, {3, -4, 1e9})},
                         {"none", TensorOf(kFloat32, {0}, {})}};
  EXPECT_THAT(TryRun(backend(), "1 + take(x, i)", inputs),
              FailsWith(absl::StatusCode::kInvalidArgument, "column 5: an index is out of range"));
  EXPECT_THAT(TryRun(backend(), "take(x, -5)", inputs),
              FailsWith(absl::StatusCode::kInvalidArgument, "out of range"));
  EXPECT_THAT(ValuesOf(RunOne(backend(), "take(x, i, mask=i < 4, other=-1)", inputs)),
              testing::ElementsAre(40, 10, -1));
  EXPECT_THAT(ValuesOf(RunOne(backend(), "take(transpose(x, 0, 1) + 1, arange(4))", inputs)),
              testing::ElementsAre(11, 31, 21, 41));
  EXPECT_THAT(ValuesOf(RunOne(backend(), "take(none, i, mask=False)", inputs)),
              testing::ElementsAre(0, 0, 0));
  Random random(6);
  const Tensor x = RandomBits(kComplex64, {100'003}, random);
  EXPECT_TRUE(
      SameBits(RunOne(backend(), "take(x, -1 - arange(100003))", {{"x", x}}), Flipped(x, 0)));
}

// Takes 9 GB of memory.
TEST_P(Indexing, IndexesBeyond32Bits) {
  if (std::getenv("LANEWISE_TEST_HUGE") == nullptr) {
    GTEST_SKIP() << "set LANEWISE_TEST_HUGE to run it";
  }
  constexpr int64_t kSide = 65'539;
  Random random(8);
  const Inputs sides = {{"a", RandomBits(kUint8, {kSide, 1}, random)},
                        {"b", RandomBits(kUint8, {kSide}, random)}};
  const Inputs square = {
      {"x", Evaluate(SharedCompiler(), backend(), {"a + b", sides, {}, true}).value()[0]}};
  for (const bool flipped : {false, true}) {
    const Tensor result = Evaluate(SharedCompiler(), backend(),
                                   {flipped ? "flip(x, 0) * 3" : "x * 3", square, {}, true})
                              .value()[0];
    const Tensor row = *Tensor::OnHost({kUint8, {kSide}});
    for (const int64_t i : {int64_t{0}, kSide / 2, kSide - 7, kSide - 6, kSide - 1}) {
      ASSERT_EQ(backend().Copy(result.buffer.data() + i * kSide, row.buffer.data(), kSide),
                absl::OkStatus());
      EXPECT_TRUE(SameBits(
          row,
          RunOne(ReferenceBackend(),
                 absl::StrCat("(take(a, ", flipped ? kSide - 1 - i : i, ") + b) * 3"), sides)));
    }
  }
}

}  // namespace
}  // namespace lanewise::test
