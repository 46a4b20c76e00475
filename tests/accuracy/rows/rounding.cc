#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

Wide Itself(Wide x) { return x; }

int ExponentOf(const Real& x) {
  return IsFinite(x) && x != 0 ? static_cast<int>(mpfr_get_exp(x.get())) : 0;
}

Real ToDecimals(const Real& x, const Real& decimals) {
  const Precision exact(1200);
  const Real power = Pow(10, Abs(decimals));
  return decimals < 0 ? Rint(x / power) * power : Rint(x * power) / power;
}

// An infinite exponent stands for a huge one, so zero and infinity stay what they are.
Real TimesExp2(const Real& x, const Real& y) {
  return x * Exp2(IsNan(y) ? y : Max(-1e6, Min(y, 1e6)));
}

const std::vector<double> kHalves = {-1.5, -0.5, 0.5, 2.5, 0x1p23, 0x1p52};

const Rows kRows = {
    {.formula = "RoundUp", .real = Ceil, .integer = Itself},
    {.formula = "RoundDown", .real = Floor, .integer = Itself},
    {.formula = "RoundTowardsZero", .real = Trunc, .integer = Itself},
    {.formula = "RoundToEven",
     .real = Rint,
     .complex = [](const Complex& z) { return Complex{Rint(z.re), Rint(z.im)}; },
     .integer = Itself,
     .points = kHalves},
    {.formula = "RoundToDecimals",
     .real = ToDecimals,
     .bound =
         [](DType dtype, const Real& /*x*/, const Real& decimals) {
           return Real(Abs(decimals) <= (dtype == DType::kFloat64 ? 22 : 10) ? 0.5 : 1);
         },
     .cases = {{2.675, 2},
               {0.125, 2},
               {-0.35, 1},
               {25, -1},
               {3500, -3},
               {1e-30, 33},
               {7e30, -28},
               {0x1p23 - 0.5, 0},
               {0x1p52 - 0.5, 0}}},
    {.formula = "RoundAway",
     .real = [](const Real& x) { return Call(mpfr_rint_round, x); },
     .integer = Itself,
     .points = kHalves},
    {.formula = "Fraction", .real = [](const Real& x) { return x - Trunc(x); }},
    {.formula = "ModfFraction",
     .real = [](const Real& x) { return IsInf(x) ? CopySign(0, x) : Call(mpfr_frac, x); }},
    {.formula = "ModfInteger", .real = Trunc},
    {.formula = "FrexpMantissa", .real = [](const Real& x) { return Ldexp(x, -ExponentOf(x)); }},
    {.formula = "FrexpExponent", .real = ExponentOf},
    {.formula = "TimesExp2",
     .real = TimesExp2,
     .bound = [](const Real& /*x*/, const Real& y) { return Real(IsInteger(y) ? 0.5 : 3); },
     .ranges = {{-300, 300}, {-2200, 2200}},
     .cases = {{3, -150}, {0x1.8p-140, 260}, {3, -1075}, {0x1.8p-1070, 2090}, {0x1p127, -276}}},
    {.formula = "TimesGivenExp2",
     .real = [](const Real& x, const Real& y,
                const Real& power) { return Abs(y) <= 100 ? x * power : TimesExp2(x, y); },
     .points = {100},
     .ranges = {{-300, 300}, {-2200, 2200}}},
};

}  // namespace
}  // namespace lanewise::accuracy
