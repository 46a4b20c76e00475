#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

using X = const Real&;

Real Sigmoid(X x) { return 1 / (1 + Exp(-x)); }
Real Log1pExp(X x) { return x > 0 ? x + Log1p(Exp(-x)) : Log1p(Exp(x)); }
Real Elu(X x, X alpha) { return x >= 0 ? x : alpha * Expm1(x); }
Real Logit(X p) { return Log(p) - Log1p(-p); }

// x gate(x). Far out, the gate is 0 or 1 to thousands of bits.
auto Gated(Real (*gate)(X)) {
  return [=](X x) { return x < -1e4 ? -0.0 : x > 1e4 ? x : x * gate(x); };
}

// From the conditions that define the constants: a normal input keeps its mean and its variance.
Real Selu(X x) {
  const auto mean_of_exp = [](int k) { return Exp(k * k / 2.0) * Erfc(k / Sqrt(2)) / 2; };
  static const Real kAlpha = 1 / Sqrt(2 * Pi()) / (0.5 - mean_of_exp(1));
  static const Real kScale =
      1 / Sqrt(0.5 + kAlpha * kAlpha * (mean_of_exp(2) - 2 * mean_of_exp(1) + 0.5));
  return kScale * Elu(x, kAlpha);
}

Value Celu(X x, X alpha) {
  if (x >= 0 || (IsInf(alpha) && IsFinite(x))) return x;
  return alpha * Expm1(x / alpha);
}

// The rounded product is what meets the threshold.
Value Softplus(DType dtype, X x, X beta, X threshold) {
  const Real z = beta * x;
  const double rounded = dtype == DType::kFloat32 ? mpfr_get_flt(z.get(), MPFR_RNDN) : z.ToDouble();
  return rounded > threshold ? x : IsInf(z) && z > 0 ? x : Log1pExp(z) / beta;
}

Real TanhShrink(X x) {
  return Abs(x) < 1e-10 ? x * x * x * (1 / Real(3) - x * x * 2 / 15) : x - Tanh(x);
}

Real ClampedLogit(X p, X eps) {
  return p < eps ? Logit(eps) : 1 - p < eps ? 0 - Logit(eps) : Logit(p);
}

Real LogAddExp2(X a, X b) {
  if (IsNan(a) || IsNan(b)) return kNan;
  return Max(a, b) + (a == b ? Real(1) : Log1p(Exp2(-Abs(a - b))) / Log(2));
}

// Where the exponentials first change their power of two, turn subnormal and vanish.
const std::vector<double> kPoints = {0, 0.34657, -0.34657, -1.0397, 20, -87.3, -108, -708.4, -751};
const std::vector<ops::Interval> kRanges = {{-2, 2}, {-115, 40}, {-760, 40}};
const std::vector<ops::Interval> kGeluRanges = {{-2, 2}, {-15, 7}, {-40, 10}};
const std::vector<ops::Interval> kProbabilities = {{0, 1}, {1e-45, 1e-30}, {1e-323, 1e-300}};

const Rows kRows = {
    {.formula = "Elu", .real = Elu, .points = kPoints, .ranges = kRanges},
    {.formula = "Celu",
     .real = Celu,
     .faults = [](X /*x*/, X alpha) { return alpha == 0; },
     .ranges = kRanges,
     .cases = {{-1, -1}, {-1e-37, -1e-39}, {-1e-306, -1e-309}, {-90, -1}, {-1e-30, 1e30}}},
    {.formula = "Selu", .real = Selu, .points = kPoints, .ranges = kRanges},
    {.formula = "Gelu",
     .real = Gated([](X x) { return Erfc(-x / Sqrt(2)) / 2; }),
     .points = {0, -0.75, -13.1, -14.3, -37.6, -38.6},
     .ranges = kGeluRanges,
     .samples = 3000},
    {.formula = "GeluByTanh",
     .real = Gated([](X x) { return Sigmoid(Sqrt(8 / Pi()) * (x + 44715 * x * x * x / 1e6)); }),
     .points = {0, -0.75, -10.1, -10.8, -21.2, -21.55},
     .ranges = kGeluRanges},
    {.formula = "Silu", .real = Gated(Sigmoid), .points = kPoints, .ranges = kRanges},
    {.formula = "Mish",
     .real = Gated([](X x) { return Tanh(Log1pExp(x)); }),
     .points = kPoints,
     .ranges = kRanges},
    {.formula = "Softplus",
     .real = Softplus,
     .ranges = kRanges,
     .cases = {{-0.3, 1, 20},
               {1.2716376185477468e-05, 0.0028210074668908003, 2},
               {20, 1, 20},
               {-100, 1, 20},
               {-740, 1, 20},
               {30, 1, 1e30},
               {-1.5e32, 1e-30, 20},
               {-1e303, 1e-300, 20}}},
    {.formula = "LogSigmoid",
     .real = [](X x) { return -Log1pExp(-x); },
     .points = {0, 0.34657, 87.3, 103.9, 708.4, 745.1},
     .ranges = {{-2, 2}, {-40, 110}, {-40, 750}}},
    {.formula = "Softsign",
     .real = [](X x) { return IsInf(x) ? CopySign(1, x) : x / (1 + Abs(x)); },
     .points = {0, 0x1p25, 0x1p54}},
    {.formula = "TanhShrink",
     .real = TanhShrink,
     .points = {0, 1, -1, 32},
     .ranges = {{-2, 2}, {1e-16, 1e-12}, {1e-109, 1e-101}}},
    {.formula = "Logit", .real = Logit, .points = {0, 0.25, 0.4, 0.5, 1}, .ranges = kProbabilities},
    {.formula = "ClampedLogit",
     .real = ClampedLogit,
     .points = {0, 0.5, 1},
     .ranges = kProbabilities,
     .cases = {{1, 1e-10}, {0, 1e-10}, {0.9, 0.1}}},
    {.formula = "LogAddExp2",
     .real = LogAddExp2,
     .scale = [](X a, X b) { return Abs(Max(a, b)); },
     .checks_sign_of_zero = false,
     .points = {0, -1},
     .ranges = {{-0.6, -0.4}, {-1, 1}, {-160, 160}, {-1100, 1100}},
     .cases = {{0, -3},
               {-0.0308193304, -4.79061556},
               {-0.48163783550262451, -0.5350877046585083},
               {-0.49966001096222468, -0.50438548297558516},
               {-140, 0},
               {0, -1060}}},
};

}  // namespace
}  // namespace lanewise::accuracy
