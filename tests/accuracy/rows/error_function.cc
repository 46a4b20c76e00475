#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

// By Newton's method. erf is concave, so it climbs from Polya's lower bound without overshooting.
Real Erfinv(const Real& x) {
  Real y = Sqrt(-Pi() / 4 * Log1p(-x * x));
  for (Real step = y; step > Ldexp(y, -45); y += step) {
    step = (Abs(x) - Erf(y)) * Exp(y * y) * Sqrt(Pi()) / 2;
  }
  return CopySign(y, x);
}

const Rows kRows = {
    {.formula = "Erf",
     .real = Erf,
     // In float64, the series about the first point of the grid cancels most at 7 / 2048.
     .points = {0, 7.0 / 2048, 1, -1, 4, 6},
     .ranges = {{0.002, 0.05}, {-1.5, 1.5}, {1, 7}},
     .samples = 3000,
     .tables = {Boost("erf_data", "x -> erf"), Boost("erf_small_data", "x -> erf"),
                Boost("erf_large_data", "x -> erf"), CPythonMath("erf")}},
    {.formula = "Erfc",
     .real = Erfc,
     // Results turn subnormal, then 0.
     .points = {0, 9.1945, 10.0542, 26.5433, 27.2264},
     .ranges = {{-1, 2}, {0, 10.5}, {0, 28}},
     .samples = 3000,
     .tables = {Boost("erf_data", "x -> erfc"), Boost("erf_small_data", "x -> erfc"),
                Boost("erf_large_data", "x -> erfc"), CPythonMath("erfc")}},
    {.formula = "Erfinv",
     .real = Erfinv,
     .points = {0, 1, -1, 0.998045, 0.999544},
     .ranges = {{0.9, 1}, {0.99, 0.999}},
     .cases = {{1e-20}},
     .samples = 2000,
     .tables = {Boost("erf_inv_data", "x -> erfinv")}},
};

}  // namespace
}  // namespace lanewise::accuracy
