#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

// From here MPFR's erfc is slow, and in the end underflows.
constexpr double kAsymptoticFrom = 10;

Real Erfcx(const Real& x) {
  if (!(x > kAsymptoticFrom)) return Exp(x * x) * Erfc(x);
  Real sum = 0;
  Real term = 1;
  for (int k = 1; Abs(term) > 0x1p-90; k += 2) {
    sum += term;
    term *= -k / (2 * x * x);
  }
  return sum / (x * Sqrt(Pi()));
}

Real QuickErfc(const Real& x) { return x > kAsymptoticFrom ? Exp(-x * x) * Erfcx(x) : Erfc(x); }

Real Ndtr(const Real& x) { return QuickErfc(-x / Sqrt(2)) / 2; }

Real LogNdtr(const Real& x) {
  return x < 0 ? Log(Erfcx(-x / Sqrt(2)) / 2) - x * x / 2 : Log1p(-Ndtr(-x));
}

// By Newton's method on log(erfc(x)), which is concave: it descends from an upper bound.
Real Erfcinv(const Real& y) {
  if (y > 1) return -Erfcinv(2 - y);
  if (y == 1) return 0;
  Real x = Sqrt(-Log(y));
  if (IsInf(x)) return x;
  for (Real step = x; Abs(step) > Ldexp(x, -40); x += step) {
    const Real scaled = Erfcx(x);
    step = (Log(scaled / y) - x * x) * scaled * Sqrt(Pi()) / 2;
  }
  return x;
}

const Rows kRows = {
    {.formula = "Ndtr",
     .real = Ndtr,
     // Results turn subnormal, then 0.
     .points = {0, -12.95, -14.17, -37.519, -38.485},
     .ranges = {{-2, 1}, {-15, 0}, {-39, 0}},
     .samples = 3000},
    {.formula = "LogNdtr",
     .real = LogNdtr,
     .points = {0, 12.95, 14.17, 37.519, 38.485, -0x1p20, -0x1p30, -2.6087e19, -1.8961e154},
     .ranges = {{-1, 2}, {-40, 40}, {-1e10, -10}},
     .samples = 3000},
    {.formula = "Ndtri",
     .real = [](const Real& p) { return 0 - Sqrt(2) * Erfcinv(2 * p); },
     .points = {0, 0.5, 1, 0.000228, 0.0009775, 0.999772},
     .ranges = {{1e-45, 0.1}, {5e-324, 0.1}},
     .samples = 1500},
    {.formula = "Erfcx",
     .real = Erfcx,
     .points = {0, -9.3824, -26.6287, 0x1p20, 0x1p30},
     .ranges = {{-1, 2}, {-27, 0}, {1, 1e10}},
     .samples = 3000},
    {.formula = "Erfcinv",
     .real = Erfcinv,
     .points = {0, 1, 2, 0.000456, 0.001955, 1.999544},
     .ranges = {{1e-45, 0.1}, {5e-324, 0.1}},
     .samples = 1500},
};

}  // namespace
}  // namespace lanewise::accuracy
