// Where the compiler leaves work out or moves it, the results stay the same.
#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "tests/kernels/fixture.h"

namespace lanewise::test {
namespace {

LANEWISE_ON_EVERY_BACKEND(SparedWork);

TEST_P(SparedWork, ResultsThatADTypeSettlesAreThoseOfTheFormula) {
  Random random(31);
  const Tensor first = VectorOf(DType::kInt64, {0});
  for (const DTypeInfo& info : kDTypes) {
    if (CategoryOf(info.dtype) == Category::kComplex) continue;
    const Inputs inputs = {{"x", RandomBits(info.dtype, {67, 130}, random)}, {"i", first}};
    // A gather can fault, so what comes after it is computed in full.
    constexpr std::string_view kEach =
        "isnan(t), isinf(t), isfinite(t), isposinf(t), isneginf(t), signbit(t), isreal(t), imag(t)";
    const auto run = [&](std::string_view t) {
      return TryRun(backend(), absl::StrCat("t = ", t, "; ", kEach), inputs).value();
    };
    const std::vector<Tensor> spared = run("transpose(x, 0, 1)");
    const std::vector<Tensor> full = run("transpose(where(take(i, i) == 0, x, x), 0, 1)");
    for (size_t i = 0; i < full.size(); ++i) {
      EXPECT_TRUE(SameBits(spared[i], full[i])) << info.name << ", output " << i;
    }
  }
}

TEST_P(SparedWork, ASettledResultKeepsItsShapeAndItsOperandsFaults) {
  const Inputs inputs = {{"k", TensorOf(DType::kInt32, {300, 401}, {0, 5})}};
  const auto run = [&](std::string_view text) { return RunOne(backend(), text, inputs); };
  const Tensor ones = TensorOf(DType::kFloat64, {300, 401}, {1});
  EXPECT_TRUE(SameBits(run("exp(imag(k))"), ones));
  EXPECT_TRUE(SameBits(run("sum(isfinite(k))"), TensorOf(DType::kInt64, {}, {300 * 401})));
  EXPECT_TRUE(SameBits(run("sum(isreal(k), -1)"), TensorOf(DType::kInt64, {300}, {401})));
  EXPECT_TRUE(SameBits(run("take(isreal(k), k)"), TensorOf(DType::kBool, {300, 401}, {1})));
  EXPECT_TRUE(
      SameBits(run("interleave(isnan(k), isreal(k))"), TensorOf(DType::kBool, {300, 802}, {0, 1})));
  EXPECT_THAT(TryRun(backend(), "isnan(1 + 7 // k)", inputs),
              FailsWith(absl::StatusCode::kInvalidArgument, "zero"));
}

TEST(SettledResults, LoadNothing) {
  const auto program =
      SharedCompiler().Compile("isreal(exp(x))", {{{"x", DType::kFloat32, 2}}}).value();
  EXPECT_THAT(program->stages.at(0).pass.loads, testing::IsEmpty());
}

TEST(Faults, AreLookedForOnlyWhereElementsCanRaiseThem) {
  const auto can_fault = [](std::string_view text) {
    const expr::Signature signature = {
        {{"x", DType::kFloat16, 1}, {"k", DType::kInt8, 1}, {"s", DType::kFloat32, 0}}};
    const auto program = SharedCompiler().Compile(text, signature).value();
    return std::ranges::any_of(program->stages.at(0).pass.code, &expr::Instruction::can_fault);
  };
  for (const char* text : {"celu(x, 2)", "x // 0", "isclose(x, k)", "softshrink(k, 0)"}) {
    EXPECT_FALSE(can_fault(text)) << text;
  }
  for (const char* text : {"celu(x, 0)", "celu(x, s)", "k // k", "isclose(x, k, atol=-1)",
                           "take(x, k)", "legendre_polynomial_p(x, k)"}) {
    EXPECT_TRUE(can_fault(text)) << text;
  }
}

TEST_P(SparedWork, TheLiteralPowerOfAHalfIsTheRootWithPowsSpecialCases) {
  Random random(33);
  for (const DType dtype : {DType::kFloat16, DType::kBFloat16, DType::kFloat32, DType::kFloat64}) {
    const Tensor x = RandomBits(dtype, {3000}, random);
    Put(x, 0, -HUGE_VAL);
    Put(x, 1, -0.0);
    EXPECT_TRUE(
        SameBits(RunOne(backend(), "x ** 0.5", {{"x", x}}),
                 RunOne(ReferenceBackend(), "where(x == -inf, inf, abs(sqrt(x)))", {{"x", x}})))
        << NameOf(dtype);
  }
}

Tensor Flattened(Tensor tensor) {
  tensor.spec.shape = {tensor.spec.elements()};
  return tensor;
}

// Ordinary, whole and extreme exponents, and any bits at all.
Tensor Exponents(DType dtype, const Shape& shape, Random& random) {
  const Tensor exponents = RandomBits(dtype, shape, random);
  std::uniform_real_distribution<double> part(-10, 10);
  for (int64_t i = 0; i < exponents.spec.elements() - 20; ++i) {
    const double scale = i % 37 == 0 ? 120 : i % 11 == 0 ? 15 : 1;
    const double real = i % 3 == 0 ? std::round(scale * part(random)) : scale * part(random);
    Put(exponents, i, std::complex(real, i % 2 == 0 ? 0 : part(random)));
  }
  return exponents;
}

TEST_P(SparedWork, LdexpGivesTheSameBitsInOneStepOrTwo) {
  Random random(32);
  for (const DTypeInfo& info : kDTypes) {
    if (CategoryOf(info.dtype) < Category::kFloat) continue;
    for (const Shape& shape : {Shape{300}, Shape{200, 1}, Shape{200, 300}}) {
      const Tensor x = RandomBits(info.dtype, {200, 300}, random);
      const Inputs inputs = {{"x", x}, {"y", Exponents(info.dtype, shape, random)}};
      const Tensor spread = RunOne(backend(), "where(isnan(x) & False, x, y)", inputs);
      EXPECT_TRUE(SameBits(Flattened(RunOne(backend(), "ldexp(x, y)", inputs)),
                           RunOne(ReferenceBackend(), "ldexp(x, y)",
                                  {{"x", Flattened(x)}, {"y", Flattened(spread)}})))
          << info.name;
    }
  }
}

}  // namespace
}  // namespace lanewise::test
