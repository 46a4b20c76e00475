// Typed input and printing, which are each other's inverse.
#include <cstring>
#include <random>

#include "client/cli/io/input.h"
#include "client/cli/io/typed_input.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/client/printed.h"

namespace lanewise::cli {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

std::string Typed(std::string_view text, std::optional<DType> dtype = std::nullopt) {
  return Printed(ParseTypedTensor(text, dtype));
}

TEST(TypedInput, TakesListsAsPeopleTypeThem) {
  for (const char* text :
       {"1,-2,3", " 1, -2, 3, ", "1 -2\t3\r\n", "[1, -2, 3]", "(1,-2,3)", "[ 1. -2.  3.]",
        "+1,-2e0,0x3", "1,\u22122,\u00A03", "\uFEFF1,-2,3", "1,-2_0e-1,.3E1"}) {
    EXPECT_EQ(Typed(text), "float64 [3] [1.0, -2.0, 3.0]") << text;
  }
}

TEST(TypedInput, ShapesFollowTheBrackets) {
  EXPECT_EQ(Typed("5"), "float64 [] 5.0");
  EXPECT_EQ(Typed("5,"), "float64 [1] [5.0]");
  EXPECT_EQ(Typed("[5]"), "float64 [1] [5.0]");
  EXPECT_EQ(Typed("[]"), "float64 [0] []");
  EXPECT_EQ(Typed("[[],[]]"), "float64 [2, 0] []");
  EXPECT_EQ(Typed("[1],[2]"), "float64 [2, 1] [[1.0],\n [2.0]]");
  EXPECT_EQ(Typed("[[[1 2]] [[3 4]]]", DType::kInt8), "int8 [2, 1, 2] [[[1, 2]],\n\n [[3, 4]]]");
}

TEST(TypedInput, TakesWordsAndComplexNumbers) {
  EXPECT_EQ(Typed("inf,-Infinity,NaN,-0,true"), "float64 [5] [inf, -inf, nan, -0.0, 1.0]");
  EXPECT_EQ(Typed("true,False"), "bool [2] [True, False]");
  EXPECT_EQ(Typed("(1+2j)"), "complex128 [] 1.0+2.0j");
  EXPECT_EQ(Typed("1 - 0j, 2i, 3, inf+nanj"),
            "complex128 [4] [1.0-0.0j, 0.0+2.0j, 3.0+0.0j, inf+nanj]");
}

TEST(TypedInput, RoundsOnceOrNotAtAll) {
  EXPECT_EQ(Typed("9007199254740993,9007199254740993.0,-9223372036854775808", DType::kInt64),
            "int64 [3] [9007199254740993, 9007199254740993, -9223372036854775808]");
  EXPECT_EQ(Typed("18446744073709551615", DType::kUint64), "uint64 [] 18446744073709551615");
  // Through float64, this would become a tie and round down to 1.
  EXPECT_EQ(Typed("1.00000005960464477539062501", DType::kFloat32), "float32 [] 1.0000001");
}

TEST(TypedInput, RefusesValuesThatTheDTypeCannotHold) {
  const std::pair<DType, std::string> cases[] = {
      {DType::kInt8, "128"},      {DType::kUint8, "-1"},
      {DType::kInt32, "1.5"},     {DType::kInt32, "nan"},
      {DType::kBool, "2"},        {DType::kInt64, "-9223372036854775809"},
      {DType::kFloat16, "65520"}, {DType::kUint64, "18446744073709551616"},
      {DType::kFloat32, "1e39"},  {DType::kFloat64, "1e999"},
      {DType::kFloat64, "1+2j"},  {DType::kComplex64, "1e39j"},
      {DType::kInt32, "2j"},
  };
  for (const auto& [dtype, text] : cases) {
    EXPECT_EQ(Typed("0," + text, dtype),
              std::string(NameOf(dtype)) + " cannot hold '" + text + "'");
  }
}

TEST(TypedInput, RefusesWhatItCouldMisread) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "no value"},
      {"1,,2", "expected a number"},
      {"1]", "expected a number"},
      {"[1,2", "closing ']'"},
      {"[[1],[2,3]]", "ragged"},
      {"1,[2]", "ragged"},
      {"1;2", "with commas"},
      {"1,5 2,5", "both commas and spaces"},
      {"1,000", "leading zero"},
      {"1-2", "'1-2' is not a number"},
      {"1.2.3", "not a number"},
      {"1,(2)", "alone in parentheses"},
      {std::string(100000, '['), "nest deeper"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(Typed(text), HasSubstr(message));
}

TEST(Inputs, JoinsWordsThatTheShellSplit) {
  const auto inputs = ReadInputs({"k:int8=1,", "2", "y=3"}).value().in_memory;
  EXPECT_EQ(Printed(inputs.at("k")), "int8 [2] [1, 2]");
  EXPECT_EQ(Printed(inputs.at("y")), "float64 [] 3.0");
}

TEST(Print, UsesTheFewestDigitsOfTheDType) {
  EXPECT_THAT(Typed("0.1,100000,0.0001,0.00001,1e16", DType::kFloat32),
              EndsWith("[0.1, 100000.0, 0.0001, 1e-05, 1e+16]"));
  EXPECT_THAT(Typed("0.1,65504,6e-8,0.015625", DType::kFloat16),
              EndsWith("[0.1, 65500.0, 6e-08, 0.01563]"));
  EXPECT_THAT(Typed("3.14159", DType::kBFloat16), EndsWith(" 3.14"));
}

TEST(Print, EveryDTypeReadsBackWithTheSameBits) {
  std::mt19937_64 random(1);
  for (const DTypeInfo& info : kDTypes) {
    for (int i = 0; i < 2000; ++i) {
      const uint64_t bits[] = {info.dtype == DType::kBool ? random() % 2 : random(), random()};
      const std::string text = ElementText(info.dtype, reinterpret_cast<const std::byte*>(bits));
      if (text.contains("nan")) continue;
      const Tensor back = ParseTypedTensor(text, info.dtype).value();
      ASSERT_EQ(std::memcmp(back.buffer.data(), bits, info.size), 0) << info.name << ' ' << text;
    }
  }
}

TEST(Print, AbbreviatesOnlyLongTensorsAndOnlyWhenAsked) {
  std::string row = "0";
  for (int i = 1; i < 1000; ++i) row += "," + std::to_string(i);
  EXPECT_THAT(Printed(ParseTypedTensor(row, DType::kInt16), true), HasSubstr("500"));
  const auto rows = ParseTypedTensor("[" + row + "],[" + row + "]", DType::kInt16);
  EXPECT_THAT(Printed(rows, false), HasSubstr("500"));
  EXPECT_THAT(Printed(rows, true),
              EndsWith("[[0, 1, 2, ..., 997, 998, 999],\n [0, 1, 2, ..., 997, 998, 999]]"));
}

}  // namespace
}  // namespace lanewise::cli
