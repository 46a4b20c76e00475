// Loops that are quicker for some operands, such as a scalar, give the same results for them.
#include <cstring>

#include "tests/kernels/fixture.h"
#include "tests/support/row_call.h"

namespace lanewise::test {
namespace {

constexpr int64_t kDividends = 700;

// Every value of one byte. Otherwise the ends of the range, and numbers of every length.
Tensor EdgeValues(DType dtype, int64_t count, Random& random) {
  Tensor tensor = RandomBits(dtype, {count}, random);
  for (int64_t i = 0; i < count; ++i) {
    const int unused = static_cast<int>(random() % 64);
    uint64_t bits = (i % 2 == 0 ? random() >> unused : (~uint64_t{0} >> unused) + i % 3);
    if (i % 5 < 2) bits = -bits;
    if (i < 8) bits = (uint64_t{i < 4} << (8 * std::min<size_t>(SizeOf(dtype), 8) - 1)) + i % 4 - 2;
    if (SizeOf(dtype) == 1) bits = i;
    if (CategoryOf(dtype) == Category::kInteger) {
      std::memcpy(tensor.buffer.data() + i * SizeOf(dtype), &bits, SizeOf(dtype));
    } else if (i % 2 == 0) {
      Put(tensor, i, std::complex(0.75 * i * (i % 3 - 1), i % 4 == 0 ? 0 : 0.1 * i));
    }
  }
  return tensor;
}

Tensor Filled(DType dtype, Shape shape, const std::byte* element) {
  Tensor tensor = *Tensor::OnHost({dtype, std::move(shape)});
  for (int64_t i = 0; i < tensor.spec.elements(); ++i) {
    std::memcpy(tensor.buffer.data() + i * SizeOf(dtype), element, SizeOf(dtype));
  }
  return tensor;
}

void ExpectSameByScalars(Backend& backend, const std::string& call, DType dtype, Random& random) {
  const Tensor a = EdgeValues(dtype, kDividends, random);
  const Tensor scalars = EdgeValues(dtype, 256, random);
  for (int64_t i = 0; i < scalars.spec.elements(); ++i) {
    const std::byte* scalar = scalars.buffer.data() + i * SizeOf(dtype);
    const auto actual = TryRun(backend, call, {{"a", a}, {"b", Filled(dtype, {}, scalar)}});
    const auto expected =
        TryRun(ReferenceBackend(), call, {{"a", a}, {"b", Filled(dtype, {kDividends}, scalar)}});
    ASSERT_EQ(actual.status(), expected.status());
    ASSERT_TRUE(!actual.ok() || SameBits(actual->at(0), expected->at(0)))
        << call << " in " << NameOf(dtype) << " for " << NumberText(At(scalars, i));
  }
}

LANEWISE_ON_EVERY_BACKEND(ScalarOperands);

TEST_P(ScalarOperands, GiveWhatTensorsOfThemGive) {
  Random random(15);
  for (const ops::Op& op : ops::AllOps()) {
    for (const DTypeInfo& info : kDTypes) {
      if (!op.binds_last.Contains(info.dtype)) continue;
      ExpectSameByScalars(backend(), CallOf(op, {"a", "b"}), info.dtype, random);
    }
  }
}

TEST_P(ScalarOperands, OfComplexArithmeticMayBeOnEitherSide) {
  Random random(17);
  for (const DType dtype : {DType::kComplex64, DType::kComplex128}) {
    for (const char* call : {"a * b", "b * a", "a - b", "b - a", "a / b"}) {
      ExpectSameByScalars(backend(), call, dtype, random);
    }
  }
}

TEST_P(ScalarOperands, DivideIntegersAroundTheLargestThatFloatsHold) {
  for (const DType dtype : {DType::kInt64, DType::kUint64}) {
    for (const int bits : {51, 52, 53}) {
      const Tensor a = TensorOf(dtype, {128}, {0});
      for (int64_t i = 0; i < 128; ++i) Put(a, i, (int64_t{1} << bits) - 64 + i);
      const Inputs inputs = {{"a", a}, {"b", TensorOf(dtype, {128}, {1, 3, 7, 0x1p50 + 1})}};
      for (const char* call : {"a // b", "-a // b", "fmod(-a, b)", "a % -b", "(a - 1) // a"}) {
        EXPECT_TRUE(
            SameBits(RunOne(backend(), call, inputs), RunOne(ReferenceBackend(), call, inputs)))
            << call << " in " << NameOf(dtype) << " beside 2^" << bits;
      }
    }
  }
}

TEST_P(ScalarOperands, DivideAsPythonDoesAndRefuseZero) {
  const Inputs inputs = {{"k", TensorOf(DType::kInt8, {kDividends}, {-128})}};
  const auto last = [&](std::string_view expression) {
    return std::get<int64_t>(At(RunOne(backend(), expression, inputs), kDividends - 1));
  };
  EXPECT_EQ(last("k // 7"), -19);
  EXPECT_EQ(last("k % 7"), 5);
  EXPECT_EQ(last("k // -1"), -128);
  EXPECT_EQ(last("fmod(k, 7)"), -2);
  EXPECT_THAT(TryRun(backend(), "k // 0", inputs),
              FailsWith(absl::StatusCode::kInvalidArgument, "integer division by zero"));
}

}  // namespace
}  // namespace lanewise::test
