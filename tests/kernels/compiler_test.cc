#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "kernels/cpu/scalar.h"
#include "tests/kernels/fixture.h"

namespace lanewise::test {
namespace {

using enum DType;
using enum absl::StatusCode;

const Inputs& Standard() {
  static const Inputs kInputs = {
      {"x", TensorOf(kFloat32, {2, 3}, {1.5})}, {"y", TensorOf(kFloat32, {4}, {2})},
      {"k", TensorOf(kInt8, {3}, {3})},         {"u", TensorOf(kUint64, {3}, {1})},
      {"h", TensorOf(kFloat16, {3}, {1})},      {"n", TensorOf(kInt64, {3}, {7})},
      {"b", TensorOf(kBool, {3}, {1})},         {"s", TensorOf(kFloat64, {}, {2})}};
  return kInputs;
}

auto TryStandard(std::string_view expression) {
  return TryRun(ReferenceBackend(), expression, Standard());
}
Number Folded(std::string_view expression) { return At(RunOne(ReferenceBackend(), expression), 0); }

std::shared_ptr<const expr::Program> Compiled(std::string_view expression) {
  return SharedCompiler().Compile(expression, {{{"x", kFloat32, 1}, {"y", kFloat32, 1}}}).value();
}

std::string Repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

TEST(Syntax, HasPythonsPrecedence) {
  const std::pair<const char*, int64_t> cases[] = {{"1 + 2 * 3", 7},
                                                   {"-2 ** 2", -4},
                                                   {"2 ** 3 ** 2", 512},
                                                   {"7 - 2 - 1", 4},
                                                   {"-7 // 2", -4},
                                                   {"-7 % 3", 2},
                                                   {"1 << 2 + 1", 8},
                                                   {"6 & 3 | 8", 10},
                                                   {"1 | 6 ^ 3", 5},
                                                   {"~5 + 1", -5},
                                                   {"2 * -3", -6},
                                                   {"0x1F + 0b11", 34},
                                                   {"1_000 + 0o7", 1007},
                                                   {"(1 +\n 2) * 3", 9},
                                                   {"a = 2; a = a * a; a", 4},
                                                   {"a, c = 1, 2\r\n\r\nc - a  # one\r\n", 1},
                                                   {"\xEF\xBB\xBF\t1 + \\\n 1;", 2}};
  for (const auto& [expression, value] : cases) {
    EXPECT_EQ(Folded(expression), Number(value)) << expression;
  }
  EXPECT_EQ(Folded("1 < 2 < 3"), Number(true));
  EXPECT_EQ(Folded("3 > 2 > 2"), Number(false));
  EXPECT_EQ(Folded(".5 + 1. + 25e-1"), Number(4.0));
  EXPECT_EQ(Folded("(1 + 2j) * 1J"), Number(std::complex(-2.0, 1.0)));
}

TEST(Literals, FoldExactlyOrAreRefused) {
  EXPECT_EQ(Folded("9007199254740993 + 2"), Number(int64_t{9007199254740995}));
  EXPECT_EQ(Folded("-9223372036854775808"), Number(std::numeric_limits<int64_t>::min()));
  EXPECT_EQ(Folded("2 ** 63"), Number(uint64_t{1} << 63));
  EXPECT_EQ(Folded("9223372036854775809 - 9223372036854775808"), Number(int64_t{1}));
  EXPECT_EQ(Folded("2 ** -2"), Number(0.25));
  EXPECT_EQ(Folded("lcm(2 ** 62, -2 ** 61)"), Number(int64_t{1} << 62));
  EXPECT_EQ(Folded("1 / 2"), Number(0.5));
  EXPECT_DOUBLE_EQ(std::get<double>(Folded("log(2 * pi)")), std::log(2 * std::numbers::pi));
  for (const char* expression :
       {"2 ** 64", "1 << 64", "3 << 63", "10 ** 30", "-9223372036854775809",
        "4294967296 * 4294967296", "lcm(2 ** 40, 2 ** 40 + 1)"}) {
    EXPECT_THAT(TryStandard(expression), FailsWith(kInvalidArgument, "overflows")) << expression;
  }
}

TEST(Types, FollowThePromotionRules) {
  const std::pair<const char*, DType> cases[] = {{"k + 1", kInt8},
                                                 {"k + 0.5", kFloat32},
                                                 {"n + 0.5", kFloat64},
                                                 {"lgamma(n)", kFloat64},
                                                 {"k / 1000", kFloat32},
                                                 {"b / 2", kFloat32},
                                                 {"b + 1", kInt64},
                                                 {"h * 1e6", kFloat16},
                                                 {"h + s", kFloat16},
                                                 {"k + s", kFloat64},
                                                 {"n + h", kFloat16},
                                                 {"h * 1j", kComplex32},
                                                 {"n * 1j", kComplex128},
                                                 {"x < n", kBool},
                                                 {"s * 2", kFloat64},
                                                 {"where(b, 1.0, 0)", kFloat32},
                                                 {"x * log(2 * pi)", kFloat32},
                                                 {"to(x, 'bfloat16')", kBFloat16},
                                                 {"gammaln(input=k)", kFloat32}};
  for (const auto& [expression, dtype] : cases) {
    EXPECT_EQ(NameOf(RunOne(ReferenceBackend(), expression, Standard()).spec.dtype), NameOf(dtype))
        << expression;
  }
}

TEST(Types, APerChannelOperandLiesAlongDimensionOne) {
  const Inputs inputs = {{"x", TensorOf(kFloat32, {1, 2, 2}, {-1})},
                         {"w", VectorOf(kFloat32, {2, 3})}};
  EXPECT_EQ(ValuesOf(RunOne(ReferenceBackend(), "prelu(x, w)", inputs)),
            std::vector<double>({-2, -2, -3, -3}));
}

TEST(Errors, NameThePlaceAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"1 + digama(x)", "column 5: unknown op 'digama'; did you mean 'digamma'?"},
      {"float_power(x, None)", "float_power does not take these 2 arguments"},
      {"chebyshev_polynomial_t(x, 1025)", "the degree must be at most 1024"},
      {"t = x\nt ^ 2",
       "line 2, column 3: bitwise_xor does not take the dtypes of 't' (float32) and '2'; did you "
       "mean '**'?"},
      {"exp(x) + y", "column 8: cannot broadcast 'exp(x)' of shape [2, 3] with 'y' of shape [4]"},
      {"u + k", "dtypes of 'u' (uint64) and 'k' (int8)"},
      {"b - b", "sub does not take the dtypes"},
      {"k + 128", "int8 cannot hold 128"},
      {"to(-1, uint8)", "uint8 cannot hold -1"},
      {"clamp(k, min=200)", "int8 cannot hold 200"},
      {"add(n, n, alpha=0.5)", "on int64 does not take the float '0.5'"},
      {"add(x, x, alpha=x)", "needs a single number"},
      {"add(x, x, alhpa=2)", "did you mean 'alpha'?"},
      {"exp(x, x)", "it is called as exp(input)"},
      {"div(x, x, rounding_mode='up')", "rounding_mode='trunc'"},
      {"polygamma(-1, x)", "integer literal from 0 to"},
      {"polygamma(k, x)", "integer literal from 0 to"},
      {"where(x, 1, 2)", "needs a bool condition"},
      {"to(x, flaot32)", "did you mean 'float32'?"},
      {"z + 1", "unknown name 'z'; there are"},
      {"exp", "is an op"},
      {"torch.exp(x)", "bare names"},
      {"x > 0 and x < 1", "use & on bools"},
      {"x if b else y", "use where"},
      {"(x + 1", "column 7: expected ')', found the end"},
      {"x +", "expected a value"},
      {"2x", "'2x' is not a number"},
      {"017", "is not a number"},
      {"x \xE2\x88\x92 1", "column 3: unexpected character '\\xe2\\x88\\x92'"},
      {"t = x", "no output"},
      {"", "no output"},
      {"x; y", "outputs must come last"},
      {"p, q = x; p", "2 names need as many values"},
      {"1 // 0", "by zero"},
      {"flip(x, [0, -2])", "dimension 0 twice"},
      {"transpose(y, 0, 1)", "'1' is no dimension of 'y' (float32), which has rank 1"},
      {"permute(x, [0])", "needs all 2 dimensions"},
      {"bitcast(x, int64)", "as wide as"},
      {"take(x, y)", "needs indices"},
      {"arange(0, 5, 0)", "step other than 0"},
      {"arange(300, dtype=uint8)", "cannot hold"}};
  for (const auto& [expression, text] : cases) {
    EXPECT_THAT(TryStandard(expression), FailsWith(kInvalidArgument, text)) << expression;
  }
}

TEST(Limits, AreMetExactly) {
  EXPECT_TRUE(TryStandard("x" + Repeated("+x", 1024)).ok());
  EXPECT_THAT(TryStandard("x" + Repeated("+x", 1025)), FailsWith(kResourceExhausted, "1024 ops"));
  EXPECT_TRUE(TryStandard(Repeated("(", 128) + "x" + Repeated(")", 128)).ok());
  EXPECT_THAT(TryStandard(Repeated("(", 129) + "x" + Repeated(")", 129)),
              FailsWith(kResourceExhausted, "128 levels"));
  EXPECT_THAT(TryStandard(Repeated("-", 9000) + "x"), FailsWith(kResourceExhausted, "128 levels"));
  EXPECT_TRUE(TryStandard(Repeated("x,", 16)).ok());
  EXPECT_THAT(TryStandard(Repeated("x,", 17)), FailsWith(kResourceExhausted, "16 outputs"));
  EXPECT_THAT(TryStandard("x" + Repeated(" ", 16384)),
              FailsWith(kResourceExhausted, "16384 bytes"));
}

TEST(Limits, StopWhatWouldGrowWithoutBound) {
  EXPECT_THAT(TryStandard("t = x, x;" + Repeated("t = t, t;", 60) + "t"),
              FailsWith(kResourceExhausted, "16"));
  EXPECT_THAT(TryStandard(Repeated("y = y + flip(y, 0);", 60) + "y"),
              FailsWith(kResourceExhausted, "expanded"));
  EXPECT_THAT(TryStandard("arange(1e30)"), FailsWith(kResourceExhausted, "length"));
  EXPECT_THAT(TryStandard("exp(exp(arange(2 ** 35)))"),
              FailsWith(kResourceExhausted, "elements of work"));
}

TEST(Names, OfInputsHideConstantsAndMustBeUsable) {
  const Tensor two = TensorOf(kFloat64, {}, {2});
  EXPECT_EQ(At(RunOne(ReferenceBackend(), "e", {{"e", two}}), 0), Number(2.0));
  EXPECT_THAT(TryRun(ReferenceBackend(), "1", {{"a\nb", two}}),
              FailsWith(kInvalidArgument, "'a\\nb' needs a name"));
  EXPECT_THAT(TryRun(ReferenceBackend(), "a", {{"a", two}, {"a", two}}),
              FailsWith(kInvalidArgument, "two inputs"));
}

TEST(Programs, ShareWorkAndDropWhatIsUnused) {
  const auto program = Compiled("unused = log(x); exp(x + 1) / (1 + exp(x + 1)), exp(x + 1)");
  ASSERT_EQ(program->stages.size(), 1);
  EXPECT_EQ(program->stages[0].pass.op_count, 4);
  EXPECT_EQ(Compiled("x" + Repeated(" * y + 1", 100))->stages[0].pass.tile_registers, 5);
}

TEST(Programs, HaveOneStructureWhateverTheirConstantsAndNames) {
  const auto structure = [](std::string_view expression) {
    return Compiled(expression)->stages[0].pass.structure;
  };
  EXPECT_EQ(structure("x * 2 + 2"), structure("t = y * 0.5; t + pi"));
  EXPECT_NE(structure("x * 2 + 2"), structure("x * 2 - 2"));
}

TEST(Cache, IsKeyedBySignatureAndBounded) {
  expr::Compiler compiler(cpu::EvaluateScalar, 64 << 10);
  const auto compile = [&](DType dtype, double scale) {
    return compiler.Compile("x * a", {{{"x", dtype, 1}}, {{"a", scale}}}).value();
  };
  const auto first = compile(kFloat32, 0.0);
  EXPECT_EQ(compile(kFloat32, 0.0), first);
  EXPECT_NE(compile(kFloat32, -0.0), first);
  EXPECT_NE(compile(kFloat64, 0.0), first);
  for (int i = 1; i < 1000; ++i) compile(kFloat32, i);
  EXPECT_EQ(first.use_count(), 1);
}

// Any string of tokens compiles or is refused; none crashes.
TEST(Syntax, SurvivesRandomTokens) {
  const char* tokens[] = {
      "x",       "k",      "b",           "s",          "1",      "2.5",  "1j",    "+",
      "-",       "**",     "//",          "<",          "&",      "(",    ")",     ")",
      ",",       "[",      "]",           "=",          ";",      "to(",  "flip(", "take(",
      "arange(", "frexp(", "interleave(", "transpose(", "clamp(", "None", "int8",  "'a'"};
  Random random(1);
  int accepted = 0;
  for (int i = 0; i < 100'000; ++i) {
    std::string expression;
    for (size_t count = 1 + random() % 8; count > 0; --count) {
      absl::StrAppend(&expression, tokens[random() % std::size(tokens)], " ");
    }
    const absl::Status status = TryStandard(expression).status();
    ASSERT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << expression << ": " << status;
    accepted += status.ok() ? 1 : 0;
  }
  EXPECT_GT(accepted, 1000);
}

}  // namespace
}  // namespace lanewise::test
