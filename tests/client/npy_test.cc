#include "client/cli/io/npy.h"

#include <random>
#include <sstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/client/printed.h"

namespace lanewise::cli {
namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;

absl::StatusOr<Tensor> ReadNpy(std::istream& in) {
  const absl::StatusOr<NpyHeader> header = ReadNpyHeader(in);
  return header.ok() ? ReadNpyData(in, *header) : header.status();
}

std::string Read(const std::string& bytes) {
  std::istringstream in(bytes);
  return Printed(ReadNpy(in));
}

std::string File(const std::string& header, const std::string& data = "") {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

std::string Header(const std::string& descr, const std::string& shape,
                   const std::string& fortran = "False") {
  return "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
}

TEST(Npy, ReadsEachOrderAndEndianness) {
  EXPECT_EQ(Read(File(Header("'|u1'", "(2, 3)", "True"), "\1\2\3\4\5\6")),
            "uint8 [2, 3] [[1, 3, 5],\n [2, 4, 6]]");
  EXPECT_EQ(Read(File(Header("'>i2'", "()"), "\1\2")), "int16 [] 258");
  EXPECT_EQ(Read(File(Header("'>c8'", "(1,)"), "\x3F\x80\0\0\xC0\0\0\0"s)),
            "complex64 [1] [1.0-2.0j]");
}

TEST(Npy, ReadsHeadersOfOtherWriters) {
  EXPECT_EQ(Read(File(R"({"shape":(2L,),"fortran_order":False,"descr":"i1"})", "\1\2")),
            "int8 [2] [1, 2]");
}

TEST(Npy, AnEmptyArrayTakesNoTimeWhateverItsOtherSizes) {
  EXPECT_EQ(Read(File(Header("'<f4'", "(1000000000000000, 0)", "True"))),
            "float32 [1000000000000000, 0] []");
}

TEST(Npy, NamesWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "is empty"},
      {"1,2,3\n", "not a .npy"},
      {"PK\3\4abcdef", ".npz"},
      {"\x93NUMPY\4\0\0\0"s, "version 4.0"},
      {"\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "header of 4294967295 bytes"},
      {File("{}"), "no valid 'descr'"},
      {File(Header("'<f16'", "()")), "long double"},
      {File(Header("'<f4'", "3")), "no valid 'shape'"},
      {File(Header("'<f4'", "()", "1")), "no valid 'fortran_order'"},
      {File(Header("'<f4'", "(-1,)")), "negative"},
      {File(Header("'<f4'", "(99999999999999999999,)")), "not a 64-bit integer"},
      {File(Header("'<f4'", "(4294967296, 4294967296)")), "overflows"},
      {File(Header("'<f8'", "(60000000000,)"), "abc"), "needs 480000000000 bytes, but has 3"},
  };
  for (const auto& [bytes, message] : cases) EXPECT_THAT(Read(bytes), HasSubstr(message));
}

TEST(Npy, RefusesEveryTruncation) {
  const std::string whole = File(Header("'<i2'", "(2,)"), "abcd");
  for (size_t size = 0; size < whole.size(); ++size) {
    std::istringstream in(whole.substr(0, size));
    EXPECT_FALSE(ReadNpy(in).ok()) << size;
  }
}

TEST(Npy, ADamagedFileGivesNoMoreDataThanItHas) {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    std::string bytes = File(Header("'>i2'", "(2, 3)", "True"), "abcdefghijkl");
    bytes[random() % bytes.size()] = static_cast<char>(random());
    std::istringstream in(bytes);
    const absl::StatusOr<Tensor> tensor = ReadNpy(in);
    EXPECT_LE(tensor.ok() ? tensor->spec.bytes() : 0, bytes.size());
  }
}

TEST(Npy, WritesAlignedFilesThatItReads) {
  for (const DTypeInfo& info : kDTypes) {
    const TensorSpec spec = {info.dtype, {3}};
    const absl::StatusOr<std::string> preamble = NpyPreamble(spec);
    if (info.dtype == DType::kBFloat16 || info.dtype == DType::kComplex32) {
      EXPECT_THAT(preamble.status().message(), HasSubstr("to(..., float32)"));
      continue;
    }
    ASSERT_TRUE(preamble.ok());
    EXPECT_EQ(preamble->size() % 64, 0);
    std::istringstream in(*preamble + std::string(spec.bytes(), '\0'));
    EXPECT_EQ(ReadNpy(in).value().spec, spec);
  }
}

}  // namespace
}  // namespace lanewise::cli
