// Narrowing to a half type rounds once, although it goes by way of float32.
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/kernels/fixture.h"

namespace lanewise::test {
namespace {

LANEWISE_ON_EVERY_BACKEND(Casts);

TEST_P(Casts, RoundFloat64OnceBesideEveryTieOfAHalfType) {
  for (const auto& [half, infinity_bits] : {std::pair("float16", 0x7C00), {"bfloat16", 0x7F80}}) {
    const std::string every = absl::StrCat("to(bitcast(arange(0, ", infinity_bits,
                                           ", 1, dtype=int16), ", half, "), float64)");
    std::vector<double> values = ValuesOf(RunOne(ReferenceBackend(), every, {}));
    values.push_back(2 * values.back() - values[values.size() - 2]);
    std::vector<double> inputs;
    std::vector<double> expected;
    for (int bits = 0; bits < infinity_bits; ++bits) {
      const double tie = (values[bits] + values[bits + 1]) / 2;
      inputs.insert(inputs.end(), {std::nextafter(tie, 0), tie, std::nextafter(tie, HUGE_VAL)});
      for (const int result : {bits, bits + bits % 2, bits + 1}) expected.push_back(result);
    }
    const auto outputs = TryRun(
        backend(),
        absl::StrCat("bitcast(to(x, ", half, "), int16), bitcast(-to(-x, ", half, "), int16)"),
        {{"x", VectorOf(DType::kFloat64, inputs)}});
    for (const Tensor& output : outputs.value()) {
      EXPECT_TRUE(SameBits(output, VectorOf(DType::kInt16, expected))) << half;
    }
  }
}

}  // namespace
}  // namespace lanewise::test
