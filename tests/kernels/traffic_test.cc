// Back ends move elements in other ways if tensors are large, or kept, or constant along rows.
#include "tests/kernels/model.h"

namespace lanewise::test {
namespace {

using enum DType;

LANEWISE_ON_EVERY_BACKEND(Traffic);

Inputs ExpandedTo(const Shape& shape, Inputs inputs) {
  for (NamedTensor& input : inputs) input.tensor = Expanded(input.tensor, shape);
  return inputs;
}

TEST_P(Traffic, WorkOnColumnsAndRowsIsSharedWithoutChangingIt) {
  Random random(41);
  for (const int64_t columns : {3, 24, 64, 130, 256, 1032}) {
    const Shape shape = {3, 40'000 / columns, columns};
    for (const DType dtype : {kBFloat16, kFloat32}) {
      const Inputs inputs = {{"x", RandomBits(dtype, shape, random)},
                             {"c", RandomBits(dtype, {shape[1], 1}, random)},
                             {"p", RandomBits(kInt8, {3, 1, 1}, random)},
                             {"r", RandomBits(dtype, {columns}, random)},
                             {"d", RandomBits(kFloat64, {3, 1, columns}, random)}};
      const Inputs whole = ExpandedTo(shape, inputs);
      for (const char* text : {"t = exp(c * p + 1); where(t > 2, x * t, -log(c)) - r",
                               "to(d, float16) * flip(r, -1) + c", "sum(x * atan(c), -1)",
                               "interleave(-c + p // (p | 1), x)"}) {
        EXPECT_TRUE(
            SameBits(RunResident(backend(), text, inputs), RunOne(ReferenceBackend(), text, whole)))
            << text << " on " << ShapeText(shape) << " of " << NameOf(dtype);
      }
    }
  }
}

// A GPU narrows them in pairs, and only then gives NaNs their bits.
TEST_P(Traffic, KeptHalvesHaveCanonicalNansWhereverTheyShow) {
  Random random(43);
  for (const int64_t length : {1, 7, 4099}) {
    const Inputs inputs = {{"x", RandomBits(kFloat16, {length}, random)},
                           {"d", RandomBits(kFloat64, {length}, random)}};
    for (const char* text :
         {"sqrt(x)", "-sqrt(x)", "to(sqrt(d), float16)", "amax(sqrt(x))", "interleave(sqrt(x), x)",
          "t = log(x); interleave(-t, t)", "betainc(x, -x, x) * igamma(x, x) * zeta(x, x)"}) {
      EXPECT_TRUE(
          SameBits(RunResident(backend(), text, inputs), RunOne(ReferenceBackend(), text, inputs)))
          << text << " of length " << length;
    }
  }
}

TEST_P(Traffic, ALoopThatRunsIntoTheNextRowRaisesNoFault) {
  // Only a base of 0 under the row before's exponent would.
  const Tensor base = TensorOf(kInt32, {40, 130}, {1});
  for (int64_t row = 1; row < 40; row += 2) Put(base, row * 130, int64_t{0});
  const Inputs inputs = {{"b", base}, {"n", TensorOf(kInt32, {40, 1}, {-1, 2})}};
  EXPECT_TRUE(SameBits(RunResident(backend(), "b ** n", inputs), base));
}

TEST_P(Traffic, KeptTensorsReduceInTheSameTree) {
  Random random(42);
  std::normal_distribution<double> normal;
  for (const Shape& shape : {Shape{70'001}, Shape{50, 1000}, Shape{9, 4112}, Shape{999, 16}}) {
    for (const DType dtype : {kInt8, kFloat16, kFloat32, kFloat64}) {
      const Tensor x = RandomBits(dtype, shape, random);
      for (int64_t i = 0; dtype != kInt8 && i < x.spec.elements(); ++i) Put(x, i, normal(random));
      for (const char* text : {"sum(x, -1)", "amax(x)"}) {
        EXPECT_TRUE(SameBits(RunResident(backend(), text, {{"x", x}}),
                             RunOne(ReferenceBackend(), text, {{"x", x}})))
            << text << " on " << ShapeText(shape) << " of " << NameOf(dtype);
      }
    }
  }
}

TEST_P(Traffic, ResultsBeyondTheCachesAreThoseOfTheirRows) {
  Random random(43);
  for (const Shape& shape : {Shape{1501, 2048}, Shape{1501, 2047}, Shape{400'001, 7}}) {
    const Inputs inputs = {{"x", RandomBits(kFloat64, {shape[1]}, random)},
                           {"c", RandomBits(kFloat32, {shape[0], 1}, random)}};
    const Inputs whole = ExpandedTo(shape, inputs);
    // From a row and a column, little enough moves for results to be written directly.
    const auto expected = [&](std::string_view text) {
      return RunOne(ReferenceBackend(), text, inputs);
    };
    const Tensor product = expected("x * c");
    const Tensor less = expected("x < c");
    for (const Inputs& given : {whole, Inputs{whole[0], inputs[1]}}) {
      const auto outputs = TryRun(backend(), "x * c, x < c", given).value();
      EXPECT_TRUE(SameBits(outputs[0], product)) << ShapeText(shape);
      EXPECT_TRUE(SameBits(outputs[1], less)) << ShapeText(shape);
    }
  }
}

}  // namespace
}  // namespace lanewise::test
