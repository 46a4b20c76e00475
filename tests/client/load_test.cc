#include <algorithm>
#include <cstring>
#include <limits>
#include <random>

#include "client/cli/load/histogram.h"
#include "client/cli/load/report.h"
#include "client/cli/load/workload.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "kernels/tensor/number.h"

namespace lanewise::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Histogram, KeepsSmallValuesExactly) {
  Histogram histogram;
  EXPECT_EQ(histogram.Percentile(50), 0);
  EXPECT_EQ(histogram.Mean(), 0);
  for (int i = 1; i <= 200; ++i) histogram.Add(i);
  EXPECT_EQ(histogram.Percentile(0), 1);
  EXPECT_EQ(histogram.Percentile(50), 100);
  EXPECT_EQ(histogram.Percentile(99), 198);
  EXPECT_EQ(histogram.Mean(), 100.5);
}

TEST(Histogram, MergedPercentilesAreCloseToThoseOfTheSortedValues) {
  std::mt19937_64 random(1);
  std::vector<uint64_t> values = {std::numeric_limits<uint64_t>::max()};
  while (values.size() < 10000) values.push_back(random() >> (random() % 64));
  Histogram halves[2];
  for (const uint64_t value : values) halves[random() % 2].Add(value);
  halves[0].Merge(halves[1]);
  std::ranges::sort(values);
  for (int percent = 1; percent <= 100; ++percent) {
    const uint64_t exact = values[percent * 100 - 1];
    EXPECT_LE(halves[0].Percentile(percent) - exact, exact / 128) << percent;
  }
}

TEST(Tally, CountsFailuresAndMismatchesButRatesOnlyReplies) {
  Tally total = {.seconds = 1};
  Tally other = {.seconds = 2, .mismatches = 1};
  for (int i = 0; i < 10; ++i) other.latency_nanos.Add(5000);
  total.AddFailure(absl::UnavailableError("first"));
  other.AddFailure(absl::UnavailableError("second"));
  total.Merge(other);
  EXPECT_EQ(total.Errors(), 3);
  EXPECT_EQ(total.failures.at(absl::StatusCode::kUnavailable).first_message, "first");
  for (const char* part : {"12 in 2.00 s", "OK 10  UNAVAILABLE 2", "5.0 requests/s", "p99 5 "}) {
    EXPECT_THAT(TextReport({}, {total}), HasSubstr(part));
  }
}

TEST(Workload, FindsTheInputsOfAnExpression) {
  EXPECT_THAT(InputNames("lgamma(a) + exp (b_2) * pi - 1e-3 + 2j + 0x1F"), ElementsAre("a", "b_2"));
  EXPECT_THAT(InputNames("div(a, b, rounding_mode=\"trunc\") # of c"), ElementsAre("a", "b"));
  EXPECT_THAT(InputNames("add(a,\n to(b, float16), alpha = c)"), ElementsAre("a", "b", "c"));
  EXPECT_THAT(InputNames("m, n = frexp(x); t = m\nt * n, y"), ElementsAre("x", "y"));
  EXPECT_THAT(InputNames("x = x + 1; where(a == b, x, c <= d)"),
              ElementsAre("a", "b", "c", "d", "x"));
  EXPECT_THAT(InputNames("x) = = '"), ElementsAre("x"));
}

TEST(Workload, DrawsVariedValuesWithinTheRange) {
  for (const DTypeInfo& info : kDTypes) {
    const auto inputs = RandomInputs("a + b", {info.dtype, {100}}, {0.5, 3}, 1).value();
    const std::byte* a = inputs.at("a").buffer.data();
    EXPECT_NE(std::memcmp(a, inputs.at("b").buffer.data(), 100 * info.size), 0);
    for (int i = 0; i < 100; ++i) {
      const double value = AsComplex(ReadElement(info.dtype, a + i * info.size)).real();
      EXPECT_TRUE((value >= 0.5 || info.dtype == DType::kBool) && value <= 3) << info.name;
    }
  }
}

TEST(Workload, RefusesARangeThatTheDTypeLacks) {
  EXPECT_FALSE(RandomInputs("x", {DType::kInt8, {1}}, {0.1, 0.9}, 1).ok());
  EXPECT_FALSE(RandomInputs("x", {DType::kUint8, {1}}, {-1, 1}, 1).ok());
  EXPECT_FALSE(RandomInputs("x", {DType::kFloat32, {1}}, {2, 1}, 1).ok());
}

}  // namespace
}  // namespace lanewise::cli
