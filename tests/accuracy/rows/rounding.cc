#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

Wide Itself(Wide x) { return x; }

int ExponentOf(const Real& x) {
  return IsFinite(x) && x != 0 ? static_cast<int>(mpfr_get_exp(x.get())) : 0;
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
    {.formula = "RoundAway",
     .real = [](const Real& x) { return Call(mpfr_rint_round, x); },
     .integer = Itself,
     .points = kHalves},
    {.formula = "Fraction", .real = [](const Real& x) { return x - Trunc(x); }},
    {.formula = "ModfFraction",
     .real = [](const Real& x) { return IsInf(x) ? CopySign(0, x) : Call(mpfr_frac, x); }},
    {.formula = "ModfInteger", .real = Trunc},
    {.formula = "FrexpSignificand", .real = [](const Real& x) { return Ldexp(x, -ExponentOf(x)); }},
    {.formula = "FrexpExponent", .real = ExponentOf},
};

}  // namespace
}  // namespace lanewise::accuracy
