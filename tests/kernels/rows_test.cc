// What holds for every row of the op table, through the compiler and the executors.
#include "tests/kernels/rows.h"

#include <cmath>
#include <numeric>

#include "absl/strings/substitute.h"
#include "tests/support/row_call.h"

namespace lanewise::test {
namespace {

using enum DType;

LANEWISE_ON_EVERY_BACKEND(Rows);

TEST_P(Rows, GiveTheSameBitsInEveryDType) {
  const bool is_gpu = GetParam() == "cuda";
  const std::vector<Case> cases = CasesForAllRows(is_gpu ? 40'001 : 2001);
  for (size_t i = 0; i < cases.size(); ++i) {
    // Lets the GPU's kernels compile side by side.
    for (size_t ahead = i; is_gpu && ahead < std::min(i + 8, cases.size()); ++ahead) {
      backend().TryPrepare(*MakeJob(SharedCompiler(), ReferenceBackend(),
                                    {cases[ahead].expression, cases[ahead].inputs})
                                .value());
    }
    const Case& row = cases[i];
    const auto expected = TryRun(ReferenceBackend(), row.expression, row.inputs);
    const auto actual = TryRun(backend(), row.expression, row.inputs);
    ASSERT_EQ(expected.status(), absl::OkStatus()) << row.expression;
    ASSERT_EQ(actual.status(), absl::OkStatus()) << row.expression;
    for (size_t output = 0; output < actual->size(); ++output) {
      EXPECT_TRUE(SameBits((*actual)[output], (*expected)[output]))
          << row.name << ", output " << output << " of " << row.expression;
    }
  }
}

// What rounding `value` once gives, by the plain code that literals go through.
Number Converted(Number value, DType dtype) {
  if (CategoryOf(dtype) != Category::kInteger) return value;
  const int unused = 64 - 8 * static_cast<int>(SizeOf(dtype));
  if (DTypeOf(value) == kFloat64 || DTypeOf(value) == kComplex128) {
    const double whole = std::trunc(AsComplex(value).real());
    if (std::isnan(whole) || Holds(dtype, whole)) return std::isnan(whole) ? 0 : whole;
    if (whole < 0) return IsSigned(dtype) ? std::numeric_limits<int64_t>::min() >> unused : 0;
    return FromUnsigned(~uint64_t{0} >> (unused + (IsSigned(dtype) ? 1 : 0)));
  }
  uint64_t bits = 0;
  WriteElement(DTypeOf(value), value, reinterpret_cast<std::byte*>(&bits));
  return ReadElement(dtype, reinterpret_cast<const std::byte*>(&bits));
}

TEST_P(Rows, ConvertWithOneRounding) {
  for (Case& row : CasesForAllRows(3000)) {
    if (!row.name.starts_with("From_")) continue;
    const Tensor& input = row.inputs[0].tensor;
    // Just beyond a tie of bfloat16, by less than the types on the way keep.
    for (const int64_t tie :
         {(int64_t{257} << 54) + 1, (int64_t{257} << 22) + 1, -(int64_t{257} << 54) - 1}) {
      if (CategoryOf(input.spec.dtype) == Category::kInteger && Holds(input.spec.dtype, tie)) {
        Put(input, tie % 7 + 1000, tie);
      }
    }
    const std::vector<Tensor> outputs = TryRun(backend(), row.expression, row.inputs).value();
    for (const Tensor& actual : outputs) {
      if (actual.spec.dtype == input.spec.dtype) continue;
      const Tensor expected = *Tensor::OnHost(actual.spec);
      const auto canonical = [](double part) { return std::isnan(part) ? NAN : part; };
      for (int64_t i = 0; i < input.spec.elements(); ++i) {
        Number value = At(input, i);
        if (CategoryOf(input.spec.dtype) >= Category::kFloat) {
          value =
              std::complex(canonical(AsComplex(value).real()), canonical(AsComplex(value).imag()));
        }
        Put(expected, i, Converted(value, actual.spec.dtype));
      }
      EXPECT_TRUE(SameBits(actual, expected)) << row.name;
    }
  }
}

// Each value fills whole registers, since those of small integers take a shorter way.
TEST_P(Rows, RoundLongIntegersOfEverySizeOnce) {
  constexpr int64_t kRun = 16;
  std::vector<int64_t> values;
  for (int bit = 0; bit < 63; ++bit) {
    const int64_t power = int64_t{1} << bit;
    for (const int64_t centre : {power, power + (power >> 24), power + 3 * (power >> 24)}) {
      for (const int64_t step : {-1, 0, 1})
        values.append_range(std::array{centre + step, -centre + step});
    }
  }
  for (const DType dtype : {kInt64, kUint64}) {
    std::erase_if(values, [&](int64_t value) { return !Holds(dtype, value); });
    const Tensor x = *Tensor::OnHost({dtype, {kRun * std::ssize(values)}});
    const Tensor expected = *Tensor::OnHost({kFloat32, x.spec.shape});
    for (int64_t i = 0; i < x.spec.elements(); ++i) {
      Put(x, i, values[i / kRun]);
      Put(expected, i, double{static_cast<float>(values[i / kRun])});
    }
    EXPECT_TRUE(SameBits(RunOne(backend(), "to(x, float32)", {{"x", x}}), expected));
  }
}

TEST_P(Rows, MakeComputedNansCanonicalAndLeaveMovedOnesAlone) {
  const auto bits = [&](std::string_view expression) {
    return At(RunOne(backend(),
                     absl::StrCat("x = bitcast(b, float32); h = bitcast(c, float16); ", expression),
                     {{"b", VectorOf(kUint32, {0xFF800123})}, {"c", VectorOf(kUint16, {0xFC01})}}),
              0);
  };
  EXPECT_EQ(bits("bitcast(x + 1, uint32)"), Number(int64_t{0x7FC00000}));
  EXPECT_EQ(bits("bitcast(-(x * 2), uint32)"), Number(int64_t{0xFFC00000}));
  EXPECT_EQ(bits("signbit(x - x)"), Number(false));
  EXPECT_EQ(bits("bitcast(-x, uint32)"), Number(int64_t{0x7F800123}));
  EXPECT_EQ(bits("bitcast(where(b > 0, h, 0), uint16)"), Number(int64_t{0xFC01}));
  EXPECT_EQ(bits("bitcast(h * 2, uint16)"), Number(int64_t{0x7E00}));
}

TEST_P(Rows, RaiseToLiteralPowersAsPowDoes) {
  Random random(14);
  const Tensor x = RandomBits(kFloat32, {20'000}, random);
  for (int i = 0; const double special : {0.0, -0.0, HUGE_VAL, -HUGE_VAL, 1e-45}) {
    Put(x, i++, special);
  }
  for (const char* power : {"2", "3", "-1", "0.5"}) {
    const std::vector<double> actual =
        ValuesOf(RunOne(backend(), absl::StrCat("x ** ", power), {{"x", x}}));
    const std::vector<double> precise =
        ValuesOf(RunOne(ReferenceBackend(),
                        absl::StrCat("to(x, float64) ** to(", power, ", float64)"), {{"x", x}}));
    for (size_t i = 0; i < actual.size(); ++i) {
      const bool close = actual[i] == static_cast<float>(precise[i]) ||
                         std::abs(actual[i] - precise[i]) <= 2 * UlpOf(kFloat32, precise[i]);
      ASSERT_TRUE(std::isnan(precise[i]) ? std::isnan(actual[i]) : close)
          << NumberText(At(x, i)) << " ** " << power;
      ASSERT_EQ(std::signbit(actual[i]), std::signbit(precise[i]))
          << NumberText(At(x, i)) << " ** " << power;
    }
  }
}

TEST_P(Rows, ChainArithmeticWithoutChange) {
  Random random(18);
  for (const DType dtype : {kFloat32, kFloat64}) {
    Inputs inputs = {{"a", RandomBits(dtype, {9, 300}, random)},
                     {"b", TensorOf(dtype, {9, 300}, {0.1, -3, 0, 7e37, HUGE_VAL, -0.0, 1e-39})},
                     {"c", RandomBits(dtype, {300}, random)},
                     {"t", {}}};
    for (const char* first : {"a + b", "a - b", "a * b", "a / b"}) {
      inputs[3].tensor = RunOne(ReferenceBackend(), first, {inputs[0], inputs[1]});
      // One output each, or they would share the first op.
      for (const char* second :
           {"$0 + c", "c + $0", "$0 - c", "c - $0", "$0 * c", "c * $0", "$0 / c", "c / $0"}) {
        const std::string chain = absl::Substitute(second, absl::StrCat("(", first, ")"));
        EXPECT_TRUE(SameBits(RunOne(backend(), chain, inputs),
                             RunOne(ReferenceBackend(), absl::Substitute(second, "t"), inputs)))
            << chain;
      }
    }
  }
}

TEST_P(Rows, TakeAnyNonzeroByteAsTrue) {
  Tensor flags = VectorOf(kUint8, {0, 1, 2, 128, 255});
  flags.spec.dtype = kBool;
  for (const char* expression :
       {"x", "x * x", "x + x", "x == True", "~~x", "flip(flip(x, 0), 0)", "take(x, arange(5))"}) {
    EXPECT_TRUE(
        SameBits(RunOne(backend(), expression, {{"x", flags}}), VectorOf(kBool, {0, 1, 1, 1, 1})))
        << expression;
  }
}

// Against float64, whose own bound the accuracy tests hold.
TEST(HalfTypes, AreWithinOneUlpOnAllInputs) {
  Tensor all = *Tensor::OnHost({kUint16, {1 << 16}});
  std::iota(reinterpret_cast<uint16_t*>(all.buffer.data()),
            reinterpret_cast<uint16_t*>(all.buffer.data()) + (1 << 16), 0);
  for (const ops::Op& op : ops::AllOps()) {
    if (!IsCallable(op) || op.arity() != 1 || !op.dtypes.Contains(kFloat16)) continue;
    for (const DType dtype : {kFloat16, kBFloat16}) {
      all.spec.dtype = dtype;
      const Tensor actual = RunOne(ReferenceBackend(), CallOf(op, {"x"}), {{"x", all}});
      const Tensor precise =
          RunOne(ReferenceBackend(), CallOf(op, {"to(x, float64)"}), {{"x", all}});
      const Tensor rounded =
          RunOne(ReferenceBackend(), absl::StrCat("to(y, ", NameOf(actual.spec.dtype), ")"),
                 {{"y", precise}});
      const std::vector<double> got = ValuesOf(actual), want = ValuesOf(precise),
                                nearest = ValuesOf(rounded);
      for (size_t i = 0; i < got.size(); ++i) {
        const bool close =
            got[i] == nearest[i] || (std::isnan(got[i]) && std::isnan(want[i])) ||
            (actual.spec.dtype == dtype && std::abs(got[i] - want[i]) <= UlpOf(dtype, want[i])) ||
            (op.moves_bits && std::isnan(std::get<double>(At(all, i))));
        ASSERT_TRUE(close) << op.formula << " of " << NameOf(dtype) << " " << NumberText(At(all, i))
                           << " is " << got[i] << ", not " << want[i];
      }
    }
  }
}

}  // namespace
}  // namespace lanewise::test
