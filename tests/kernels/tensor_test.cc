#include <cmath>
#include <limits>

#include "kernels/tensor/layout.h"
#include "kernels/tensor/promotion.h"
#include "tests/kernels/fixture.h"

namespace lanewise::test {
namespace {

using enum DType;
using enum absl::StatusCode;

TEST(Promotion, JoinsDTypes) {
  EXPECT_EQ(PromoteTypes(kUint8, kInt8), kInt16);
  EXPECT_EQ(PromoteTypes(kUint32, kInt8), kInt64);
  EXPECT_EQ(PromoteTypes(kUint16, kUint64), kUint64);
  EXPECT_EQ(PromoteTypes(kUint64, kInt8), std::nullopt);
  EXPECT_EQ(PromoteTypes(kInt64, kFloat16), kFloat16);
  EXPECT_EQ(PromoteTypes(kFloat16, kBFloat16), kFloat32);
  EXPECT_EQ(PromoteTypes(kFloat64, kComplex32), kComplex128);
  EXPECT_EQ(PromoteTypes(kBFloat16, kComplex32), kComplex64);
}

TEST(Promotion, LaterTiersCountOnlyByCategory) {
  const auto with = [](DType tensor, DType other, Tier tier) {
    return ResultType({{tensor, Tier::kDimensioned}, {other, tier}});
  };
  EXPECT_EQ(with(kFloat16, kFloat64, Tier::kZeroDim), kFloat16);
  EXPECT_EQ(with(kInt64, kFloat16, Tier::kZeroDim), kFloat16);
  EXPECT_EQ(with(kFloat32, kComplex128, Tier::kZeroDim), kComplex64);
  EXPECT_EQ(with(kBool, kInt64, Tier::kLiteral), kInt64);
  EXPECT_EQ(with(kInt16, kFloat64, Tier::kLiteral), kFloat32);
  EXPECT_EQ(with(kInt32, kFloat64, Tier::kLiteral), kFloat64);
  EXPECT_EQ(with(kUint64, kComplex128, Tier::kLiteral), kComplex128);
  EXPECT_EQ(with(kFloat16, kComplex128, Tier::kLiteral), kComplex32);
}

TEST(Shapes, AreCheckedWithoutOverflow) {
  constexpr int64_t kHuge = int64_t{1} << 32;
  EXPECT_EQ(*CheckedElementCount({kHuge, 3}), 3 * kHuge);
  EXPECT_EQ(*CheckedElementCount({kHuge, 0, 1000}), 0);
  EXPECT_THAT(CheckedElementCount({kHuge, kHuge}), FailsWith(kInvalidArgument, "overflows"));
  EXPECT_THAT(CheckedElementCount({0, kHuge, kHuge}), FailsWith(kInvalidArgument, "overflows"));
  EXPECT_THAT(CheckedElementCount({2, -1}), FailsWith(kInvalidArgument, "negative"));
  EXPECT_THAT(CheckedElementCount({kHuge, 17}), FailsWith(kResourceExhausted, "elements"));
  EXPECT_THAT(CheckedElementCount(Shape(17, 1)), FailsWith(kResourceExhausted, "rank 17"));
}

TEST(Layouts, CoalesceWhereAllAgree) {
  Shape shape = {2, 1, 3, 4};
  std::vector layouts = {Layout::Dense(shape), Layout::Dense({1, 1, 3, 4})};
  Coalesce(shape, absl::MakeSpan(layouts));
  EXPECT_EQ(shape, (Shape{2, 12}));
  EXPECT_EQ(layouts[0].AccessOver(shape), Access::kDense);
  EXPECT_EQ(layouts[1].strides, (Strides{0, 1}));
  EXPECT_EQ(layouts[1].OffsetAt(shape, 17), 5);
}

TEST(Numbers, EveryHalfRoundTrips) {
  for (const DType dtype : {kFloat16, kBFloat16}) {
    for (uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
      const Number number = ReadElement(dtype, reinterpret_cast<const std::byte*>(&bits));
      if (std::isnan(std::get<double>(number))) continue;
      uint32_t back = 0;
      WriteElement(dtype, number, reinterpret_cast<std::byte*>(&back));
      ASSERT_EQ(back, bits);
    }
  }
}

TEST(Numbers, AreHeldExactlyOrWithoutOverflow) {
  EXPECT_TRUE(Holds(kInt8, int64_t{-128}));
  EXPECT_FALSE(Holds(kInt8, int64_t{128}));
  EXPECT_FALSE(Holds(kUint64, int64_t{-1}));
  EXPECT_TRUE(Holds(kUint64, std::numeric_limits<uint64_t>::max()));
  EXPECT_FALSE(Holds(kInt64, 0x1p63));
  EXPECT_FALSE(Holds(kInt32, 1.5));
  EXPECT_FALSE(Holds(kBool, int64_t{2}));
  EXPECT_TRUE(Holds(kFloat16, 65519.0));
  EXPECT_FALSE(Holds(kFloat16, 65520.0));
  EXPECT_FALSE(Holds(kFloat64, std::complex(1.0, 1.0)));
}

}  // namespace
}  // namespace lanewise::test
