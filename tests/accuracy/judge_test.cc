#include "tests/accuracy/judge.h"

#include "gtest/gtest.h"

namespace lanewise::accuracy {
namespace {

Standard Float32() { return {.format = Format(DType::kFloat32)}; }

TEST(UlpErrorTest, CountsLastPlacesOfTheTrueValue) {
  EXPECT_EQ(UlpError(1 + 0x3p-23, 1, Float32()), 3);
  EXPECT_EQ(UlpError(1, 1 - 0x1p-24, Float32()), 1);
  EXPECT_EQ(UlpError(0x5p-149, 0x1p-149, Float32()), 4);
}

TEST(UlpErrorTest, RefusesWrongSpecialValues) {
  EXPECT_EQ(UlpError(kNan, 1, Float32()), kInf);
  EXPECT_EQ(UlpError(1, kNan, Float32()), kInf);
  EXPECT_EQ(UlpError(0x1p127, kInf, Float32()), kInf);
  EXPECT_EQ(UlpError(0.0, -0.0, Float32()), kInf);
  EXPECT_EQ(UlpError(0.0, -1e-300, Float32()), kInf);
}

TEST(UlpErrorTest, MeasuresAcrossOverflow) {
  EXPECT_EQ(UlpError(kInf, 1e300, Float32()), 0);
  EXPECT_EQ(UlpError(kInf, 0x1.fffffcp127, Float32()), 2);
  EXPECT_GT(UlpError(-kInf, 1e300, Float32()), 1e6);
}

TEST(UlpErrorTest, UsesOnlyALargerScale) {
  Standard standard = Float32();
  standard.scale = 4;
  EXPECT_EQ(UlpError(1 + 0x1p-21, 1, standard), 1);
  EXPECT_EQ(UlpError(8 + 0x1p-20, 8, standard), 1);
}

TEST(UlpErrorTest, CorrectRoundingTiesToEven) {
  Standard standard = Float32();
  standard.correctly_rounded = true;
  EXPECT_EQ(UlpError(1, 1 + 0x1p-24, standard), 0.5);
  EXPECT_EQ(UlpError(1 + 0x1p-23, 1 + 0x1p-24, standard), kInf);
}

}  // namespace
}  // namespace lanewise::accuracy
