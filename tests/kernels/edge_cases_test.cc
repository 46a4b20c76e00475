// Inputs on which well-known libraries have gone wrong, at several lengths and offsets.
#include <cmath>
#include <cstdlib>

#include "absl/strings/str_split.h"
#include "tests/kernels/fixture.h"

namespace lanewise::test {
namespace {

// A tensor is its dtype, then its values.
struct EdgeCase {
  const char* expression;
  std::vector<const char*> inputs;  // x, then y.
  const char* expected;             // Null for an error.
};

const EdgeCase kEdgeCases[] = {
    {"digamma(x)", {"float32 -0.0 0.0 1e-45 -1.0"}, "float32 inf -inf -inf nan"},
    {"digamma(x)", {"float16 0.00615"}, "float16 -163.125"},
    {"polygamma(1, x)", {"float32 -1.0 -501.0"}, "float32 inf inf"},
    {"polygamma(2, x)", {"float32 inf"}, "float32 -0.0"},
    {"polygamma(1, x)", {"float64 -14.5 -13.5"}, "float64 9.802962387506083 9.798206144937712"},
    {"polygamma(200, x)", {"float32 2.0 -1.5555556"}, "float32 -inf -inf"},
    {"igamma(x, y)",
     {"float32 100000 800000 1000000", "float32 100000 800000 1000000"},
     "float32 0.5004205107688904 0.5001486539840698 0.5001329779624939"},
    {"igamma(x, y)", {"float32 inf nan nan", "float32 nan 0.0 inf"}, "float32 nan nan nan"},
    {"zeta(x, y)", {"float32 2.0", "float32 inf"}, "float32 0.0"},
    {"zeta(x, y)", {"float64 nan", "float64 -inf"}, "float64 nan"},
    {"ndtr(x)",
     {"float64 -9.0 -12.0 -30.0"},
     "float64 1.1285884059538405e-19 1.776482112077679e-33 4.906713927148187e-198"},
    {"erfinv(x)", {"float64 1e-20"}, "float64 8.86226925452758e-21"},
    {"i0(x)", {"float32 90.0"}, "float32 5.139238582071915e+37"},
    {"i1(x)", {"float64 713.0"}, "float64 6.700424559186402e+307"},
    {"sinh(x)", {"float32 89.0"}, "float32 2.2448063889081578e+38"},
    {"cosh(x)", {"float32 88.73"}, "float32 1.7136449671330388e+38"},
    {"minimum(x, y)", {"float32 0.0 -0.0", "float32 -0.0 0.0"}, "float32 -0.0 -0.0"},
    {"minimum(x, y)", {"float32 nan 1.0 20.0", "float32 10.0"}, "float32 nan 1.0 10.0"},
    {"fmax(x, y)", {"float32 0.0 -0.0 nan", "float32 -0.0 0.0 1.0"}, "float32 0.0 0.0 1.0"},
    {"clamp(x, min=0, max=1)", {"float32 nan"}, "float32 nan"},
    {"clamp(x, min=0.5, max=-0.5)", {"float32 -1.1582 0.0216 0.643"}, "float32 -0.5 -0.5 -0.5"},
    {"clamp(x, min=4.35294e+26)", {"float16 1.0 nan"}, "float16 inf nan"},
    {"clamp(x, min=-129)", {"uint8 3"}, "uint8 3"},
    {"add(x, y, alpha=-2)", {"float16 60000.0", "float16 60000.0"}, "float16 -60000.0"},
    {"add(x, y, alpha=1)",
     {"bool true false true false", "bool true false false true"},
     "bool true false true true"},
    {"add(x, y, alpha=0.5)", {"int64 1 2", "int64 4 5"}, nullptr},
    {"pow(x, 0.5)", {"float32 -0.0 -inf"}, "float32 0.0 inf"},
    {"pow(x, y)", {"int64 10", "int64 -1"}, "int64 0"},
    {"pow(x, -1)", {"int64 -1 0 1"}, nullptr},
    {"fmod(x, y)", {"float64 1e308", "float64 0.5"}, "float64 0.0"},
    {"remainder(x, y)", {"float32 1e20 2147483648.0", "float32 3.0 3.0"}, "float32 2.0 2.0"},
    {"remainder(x, y)", {"float32 2749682432.0", "float32 36"}, "float32 20.0"},
    {"remainder(x, y)", {"float32 3.4028235e38 -4.0", "float32 -1e-45 2.0"}, "float32 -0.0 0.0"},
    {"floor_divide(x, y)",
     {"float32 -4.4 5.6650004 105.880005", "float32 0.1 0.1 0.1"},
     "float32 -45.0 56.0 1058.0"},
    {"div(x, y, rounding_mode='trunc')", {"int32 -2147483648", "int32 -1"}, "int32 -2147483648"},
    {"remainder(x, y)", {"int32 -2147483648", "int32 -1"}, "int32 0"},
    {"remainder(x, y)", {"int64 1 2 3", "int64 0 0 0"}, nullptr},
    {"remainder(x, 0)", {"int64 -5 0 4"}, nullptr},
    {"bitwise_left_shift(x, y)", {"uint8 255 255", "uint8 32 33"}, "uint8 0 0"},
    {"bitwise_left_shift(x, y)", {"int64 1", "int64 -1"}, "int64 0"},
    {"bitwise_right_shift(x, y)", {"int64 -2", "int64 1"}, "int64 -1"},
    {"round(x)", {"float32 0.5 2.5 -0.5 1.5"}, "float32 0.0 2.0 -0.0 2.0"},
    {"round(x, decimals=5)", {"float16 2.0"}, "float16 2.0"},
    {"to(x, int32)", {"float32 nan inf -inf"}, "int32 0 2147483647 -2147483648"},
    {"to(x, uint8)", {"float32 -3.14159274"}, "uint8 0"},
    {"to(x, float16)", {"float64 1.0004882812509095"}, "float16 1.0009765625"},
    {"div(x, y)", {"complex64 0+0j", "complex64 1e-36+0j"}, "complex64 0.0+0.0j"},
    {"div(x, y)",
     {"complex64 -501-1e20j", "complex64 1e20+0j"},
     "complex64 -5.009999705300949e-18-1.0j"},
    {"abs(x)", {"complex128 1+1.7976931348623157e308j"}, "float64 1.7976931348623157e+308"},
    {"sqrt(x)", {"complex64 0-1e20j"}, "complex64 7071067648.0-7071067648.0j"},
    {"log(x)", {"complex64 1e20+0j"}, "complex64 46.051700592041016+0.0j"},
    {"log1p(x)", {"complex64 5e19+0j"}, "complex64 45.35855484008789+0.0j"},
    {"tan(x)", {"complex64 -1-45j"}, "complex64 -1.4901590038430467e-39-1.0j"},
    {"sigmoid(x)", {"complex64 -7742+0j"}, "complex64 0.0+0.0j"},
    {"atan(x)", {"complex128 inf+0j"}, "complex128 1.5707963267948966+0.0j"},
    {"gelu(x)", {"float32 inf -inf"}, "float32 inf -0.0"},
    {"gelu(x)", {"float64 -30"}, "float64 -1.472014178144456e-196"},
    {"softplus(x, beta=1e+30, threshold=1e+30)", {"float32 0.5 -1.0 2.0"}, "float32 0.5 0.0 2.0"},
    {"softplus(x)", {"float64 -700 800"}, "float64 9.85967654375977e-305 800"},
    {"relu(x)", {"float32 -0.0 nan"}, "float32 0.0 nan"},
    {"logit(x, eps=2 ** -30)", {"float32 0 1"}, "float32 -20.794415415867036 20.794415415867036"},
    {"nan_to_num(x)", {"float16 nan inf -inf 2"}, "float16 0 65504 -65504 2"},
    {"hardtanh(x)", {"uint8 0 200"}, "uint8 0 1"},
    {"hardtanh(x, 1, -1)", {"float32 0"}, nullptr},
    {"hermite_polynomial_h(x, y)", {"float32 0 0 0", "int64 200 201 202"}, "float32 inf 0 -inf"},
    {"legendre_polynomial_p(x, y)", {"float16 0.5 0.5", "int32 2 1025"}, nullptr},
    {"lt(x, 256)", {"int8 1"}, "bool true"},
    {"floor_divide(x, 32768)", {"int16 1"}, nullptr},
};

Number ParseNumber(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  char* rest = nullptr;
  const double real = std::strtod(text.c_str(), &rest);
  return *rest == '\0' ? Number(real) : std::complex(real, std::strtod(rest, nullptr));
}

// The values from number `offset` on, over and over. A single value stays one, and broadcasts.
Tensor Cycled(const char* text, int64_t length, int64_t offset, bool may_broadcast) {
  const std::vector<std::string> words = absl::StrSplit(text, ' ');
  const int64_t count = std::ssize(words) - 1;
  Tensor tensor =
      *Tensor::OnHost({*DTypeNamed(words[0]), {count == 1 && may_broadcast ? 1 : length}});
  for (int64_t i = 0; i < tensor.spec.elements(); ++i) {
    Put(tensor, i, ParseNumber(words[1 + (i + offset) % count]));
  }
  return tensor;
}

// The widest bound among the rows that the expression uses, and half a unit for the expected value.
double AllowedUlps(const expr::Plan& plan) {
  double ulps = 0;
  for (const expr::Node& node : plan.program->nodes) {
    if (node.op != nullptr) {
      ulps = std::max(ulps, SizeOf(RealOf(node.dtype)) == 8 ? node.op->ulp_float64 : node.op->ulp);
    }
  }
  if (ulps <= 0.5) return 0;
  return SizeOf(RealOf(plan.outputs()[0].dtype)) == 2 ? 1 : ulps + 0.5;
}

bool IsClose(double actual, double expected, long double tolerance) {
  if (std::isnan(expected)) return std::isnan(actual) && !std::signbit(actual);
  if (std::isinf(expected) || expected == 0) {
    return actual == expected && std::signbit(actual) == std::signbit(expected);
  }
  return std::abs(actual - expected) <= tolerance;
}

void ExpectClose(const Tensor& actual, const Tensor& expected, double ulps) {
  ASSERT_EQ(actual.spec, expected.spec);
  for (int64_t i = 0; i < actual.spec.elements(); ++i) {
    const std::complex<double> got = AsComplex(At(actual, i));
    const std::complex<double> want = AsComplex(At(expected, i));
    const long double tolerance = ulps == 0 ? 0 : ulps * UlpOf(actual.spec.dtype, std::abs(want));
    ASSERT_TRUE(IsClose(got.real(), want.real(), tolerance) &&
                IsClose(got.imag(), want.imag(), tolerance))
        << "element " << i << " is " << NumberText(At(actual, i)) << ", not "
        << NumberText(At(expected, i));
  }
}

LANEWISE_ON_EVERY_BACKEND(EdgeCases);

TEST_P(EdgeCases, HoldAtEveryLengthAndOffset) {
  for (const EdgeCase& edge : kEdgeCases) {
    for (const int64_t length : {4, 7, 63, 64, 65, 1000, 4099}) {
      SCOPED_TRACE(absl::StrCat(edge.expression, " of ", edge.inputs[0], " at length ", length));
      const int64_t offset = length % 5;
      Inputs inputs;
      for (const char* text : edge.inputs) {
        inputs.push_back({inputs.empty() ? "x" : "y",
                          Cycled(text, length, offset, !inputs.empty() && length % 2 == 1)});
      }
      if (edge.expected == nullptr) {
        EXPECT_THAT(TryRun(backend(), edge.expression, inputs),
                    FailsWith(absl::StatusCode::kInvalidArgument, "column"));
        continue;
      }
      const auto job = MakeJob(SharedCompiler(), backend(), {edge.expression, inputs});
      EXPECT_EQ(job.status(), absl::OkStatus());
      if (!job.ok()) break;
      LaunchAndWait(backend(), {job->get()});
      ExpectClose(OutputsOf(**job).value()[0], Cycled(edge.expected, length, offset, false),
                  AllowedUlps((*job)->plan));
    }
  }
}

}  // namespace
}  // namespace lanewise::test
