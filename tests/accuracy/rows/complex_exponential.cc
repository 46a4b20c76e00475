#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

using Z = const Complex&;

const Complex kOne = {1, 0};

// MPFR has the digits for what cancels, and the C library has the special values.
Complex ExpOf(Z z) {
  if (IsNan(z) || IsInf(z.im)) return InLongDouble(std::exp, z);
  return Complex{Cos(z.im), Sin(z.im)} * Exp(Max(-1e6, Min(z.re, 1e6)));
}

Complex LogOf(Z z) { return {Log(Modulus(z)), Atan2(z.im, z.re)}; }

Complex Exp2Of(Z z) {
  const Precision enough_for_angle(Abs(z.im) > 1e9 ? 1200 : Precision::Bits());
  return ExpOf(z * Log(2));
}

Complex Log1pOf(Z z) {
  const Complex log = LogOf({1 + z.re, z.im});
  return {Modulus(z) < 0.5 ? Log1p(2 * z.re + Norm(z)) / 2 : log.re, log.im};
}

Complex Expm1Of(Z z) {
  const Complex power = ExpOf(z);
  if (!(Abs(z.re) < 1)) return {power.re - 1, power.im};
  return {Expm1(z.re) * Cos(z.im) + (0 - 2 * Pow(Sin(z.im / 2), 2)), power.im};
}

Complex SigmoidOf(Z z) {
  if (z.re == -kInf) return ExpOf(z);
  const Complex power = ExpOf(-Conjugate(z));
  const Complex sum = {1 + power.re, power.im};
  return sum / Norm(sum);
}

Value TimesExp2Of(Z z, Z w) {
  return IsFinite(z) && IsFinite(w) ? UnlessSwamped(z * Exp2Of(w), 0.05) : kUnspecified;
}

// After a product that overflows it does without the power, which here is any number.
Value TimesGivenExp2Of(Z z, Z w, Z power) {
  if (IsNan(power.re) || IsNan(power.im)) return TimesExp2Of(z, w);
  const Complex product = z * power;
  return IsFinite(product) && Modulus(product) < 1e38 ? Value(product) : kUnspecified;
}

Real PowMagnification(Z z, Z w) { return 1 + Modulus(w) * (1 + Modulus(LogOf(z))); }

Value PowOf(Z z, Z w) {
  if (IsZero(w)) return kOne;
  if (IsZero(z) && IsFinite(w) && w.re > 0) return Complex{0, 0};
  // The bound means nothing once it exceeds the result.
  if (!(PowMagnification(z, w) < 1e5)) return kUnspecified;
  return UnlessSwamped(ExpOf(w * LogOf(z)), 0.05);
}

Complex Sum(Z a, Z b) { return kOne + ExpOf(a.re < b.re ? a + -b : b + -a); }

Value LogAddExpOf(Z a, Z b) {
  if (IsNan(a) || IsNan(b)) return Complex{kNan, kNan};
  const bool equal_infinities = IsInf(a.re) && a.re == b.re;
  if (equal_infinities || !(Abs(a.im - b.im) < 1e38)) return kUnspecified;
  return (a.re < b.re ? b : a) + LogOf(Sum(a, b));
}

Real LogAddExpScale(Z a, Z b) {
  const Real largest = Max(Max(Modulus(a.re < b.re ? b : a), Abs(a.im - b.im)), 1);
  return largest * Max(1, 1 / Modulus(Sum(a, b)));
}

const std::vector<std::vector<double>> kOnUnitCircle = {
    {0.6, 0.8}, {1, 1e-3}, {1, 1e-20}, {-0.28, 0.96}};
const std::vector<std::vector<double>> kAtHalfTurns = {
    {1e-9, 3.141592653589793}, {-1e-3, 3.14}, {1e-9, 6.283185307179586}, {0.1, 0.64}, {190, 1e-44}};

Row Exponential(std::string_view formula, OfOperands<Complex, Value> oracle,
                std::vector<Table> tables = {}) {
  return {.formula = formula,
          .complex = std::move(oracle),
          .points = kExpPoints,
          .ranges = kExpRanges,
          .cases = kAtHalfTurns,
          .tables = std::move(tables)};
}

Row Logarithm(std::string_view formula, double base, std::vector<Table> tables = {}) {
  return {.formula = formula,
          .complex = [=](Z z) { return base == 0 ? LogOf(z) : LogOf(z) / Log(base); },
          .points = {0, 1},
          .cases = kOnUnitCircle,
          .tables = std::move(tables)};
}

const Rows kRows = {
    Exponential("ComplexExp", ExpOf, {CPythonComplex("exp")}),
    Exponential("ComplexExp2", Exp2Of),
    Exponential("ComplexExpm1", Expm1Of),
    Exponential("ComplexSigmoid", SigmoidOf),
    Logarithm("ComplexLog", 0, {CPythonComplex("log")}),
    Logarithm("ComplexLog2", 2),
    Logarithm("ComplexLog10", 10, {CPythonComplex("log10")}),
    {.formula = "ComplexLog1p",
     .complex = Log1pOf,
     .points = {-2, -1, 0},
     .cases = {{-0.4, 0.8}, {-5e-7, 1e-3}}},
    {.formula = "ComplexPow",
     .complex = PowOf,
     .complex_scale = [](Z z,
                         Z w) { return Modulus(ExpOf(w * LogOf(z))) * PowMagnification(z, w); },
     .checks_sign_of_zero = false,
     .cases = {{1, 1, 2, 0}, {0.6, -0.8, 63, 0}, {3, 4, -5, 0}, {1, 1e-3, 64, 0}, {-8, 0, 0.5, 0}}},
    {.formula = "ComplexTimesExp2",
     .complex = TimesExp2Of,
     .checks_sign_of_zero = false,
     .ranges = kExpRanges},
    {.formula = "ComplexTimesGivenExp2",
     .complex = TimesGivenExp2Of,
     .checks_sign_of_zero = false,
     .ranges = kExpRanges},
    {.formula = "ComplexLogAddExp",
     .complex = LogAddExpOf,
     .complex_scale = LogAddExpScale,
     .checks_sign_of_zero = false,
     .cases = {{-3.07323808e-06, 19906894, 4.5204556e-06, -854.868042}}},
};

}  // namespace
}  // namespace lanewise::accuracy
