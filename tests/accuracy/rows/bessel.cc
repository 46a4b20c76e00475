#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

// For x >= 0, by the power series or the asymptotic one, to 80 bits.
Real I0eOfPositive(const Real& x) {
  const bool large = x > 40;
  Real sum = 0;
  Real term = 1;
  for (int k = 1; term > Ldexp(sum, -80); ++k) {
    sum += term;
    term *= large ? (2 * k - 1) * (2 * k - 1) / (8 * k * x) : x * x / (4 * k * k);
  }
  return large ? sum / Sqrt(2 * Pi() * x) : sum * Exp(-x);
}

Real I0e(const Real& x) { return I0eOfPositive(Abs(x)); }

Real I0(const Real& x) { return IsInf(x) ? kInf : I0e(x) * Exp(Abs(x)); }

const Rows kRows = {
    {.formula = "I0",
     .real = I0,
     // The last two are where it overflows.
     .points = {0, 3, -3, 91.9008, 713.9869},
     .ranges = {{0, 8}, {0, 93}, {0, 715}},
     .cases = {{90}},
     .tables = {Boost("bessel_i_int_data", "x -> bessel_i", "n=0")}},
    {.formula = "I0e", .real = I0e, .points = {0, 0x1p14, 0x1p30}, .ranges = {{0, 3}, {1, 1e10}}},
};

}  // namespace
}  // namespace lanewise::accuracy
