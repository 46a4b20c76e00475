#include "tests/accuracy/row.h"
#include "tests/accuracy/rows/gamma_oracles.h"

namespace lanewise::accuracy {
namespace {

constexpr double kDigammaRoot = 1.4616321449683623;

Real PolygammaOfPositive(int n, const Real& x) {
  if (n == 0) return Call(mpfr_digamma, x);
  return (n % 2 == 1 ? 1 : -1) * Call(mpfr_fac_ui, n) * HurwitzZeta(n + 1, x);
}

// (-1)^n polygamma(n, 1 - x), one term of the reflection formula.
Real Mirrored(int n, const Real& x) {
  return (n % 2 == 0 ? 1 : -1) * PolygammaOfPositive(n, 1 - x);
}

// The other: the nth derivative of -pi cot(pi x).
Real Periodic(int n, const Real& x) {
  if (n == 0) return -Pi() * CosPi(x) / SinPi(x);
  const Real r = x - Rint(x);
  const Real value = PolygammaOfPositive(n, Abs(r)) - Mirrored(n, Abs(r));
  return n % 2 == 0 && r < 0 ? -value : value;
}

Real Polygamma(const Real& order, const Real& x) {
  const int n = order.ToInt();
  if (IsPole(x) && n > 0) return n % 2 == 1 ? kInf : -kInf;
  if (IsPole(x) && x != 0) return kNan;
  return x < 0 ? Periodic(n, x) + Mirrored(n, x) : PolygammaOfPositive(n, x);
}

Real PolygammaScale(const Real& order, const Real& x) {
  if (!(x < 0)) return 0;
  const int n = order.ToInt();
  return Max(IsPole(x) ? 0 : Abs(Periodic(n, x)), Abs(Mirrored(n, x)));
}

Real LgammaScale(const Real& x) {
  if (!(x < 0)) return 0;
  return Max(IsPole(x) ? 0 : Abs(Log(Abs(SinPi(x)))), Max(Log(Pi()), Abs(LogGamma(1 - x))));
}

Real Bound(const Real& x) { return x < 0 ? 8 : 4; }

const Rows kRows = {
    {.formula = "Lgamma",
     .real = LogGamma,
     .scale = LgammaScale,
     .bound = Bound,
     .points = {0, 0.75, 1, 1.5, 2, 3, -1, -2, -2.4570247, -2.7476826, -3, -4, 0x1p-23, -0x1p-23,
                0x1p-52, -0x1p-52, 4.085e36, 2.55998e305},
     .ranges = {{0.5, 4}, {-6, 0}, {-1e16, -1}},
     .samples = 3000,
     .tables = {Boost("lgamma_factorials", "x -> lgamma"), Boost("lgamma_near_0", "x -> lgamma"),
                Boost("lgamma_near_1", "x -> lgamma"), Boost("lgamma_near_2", "x -> lgamma"),
                Boost("lgamma_near_m10", "x -> lgamma"), Boost("lgamma_near_m55", "x -> lgamma"),
                CPythonMath("lgamma")}},
    {.formula = "Digamma",
     .real = [](const Real& x) { return Polygamma(0, x); },
     .scale = [](const Real& x) { return PolygammaScale(0, x); },
     .bound = Bound,
     .points = {0, kDigammaRoot, 1 - kDigammaRoot, -0.5, -1, -1.5735, -20, 0x1p23, -0x1p23, 0x1p52,
                -0x1p52, 0x1p-128, 0x1p-1024},
     .ranges = {{0, 3}, {-6, 0}, {-1e16, -1}},
     .samples = 3000,
     .tables = {Boost("digamma_data", "x -> digamma"), Boost("digamma_neg_data", "x -> digamma"),
                Boost("digamma_root_data", "x -> digamma"),
                Boost("digamma_small_data", "x -> digamma")}},
    {.formula = "Trigamma",
     .real = [](const Real& x) { return Polygamma(1, x); },
     .scale = [](const Real& x) { return PolygammaScale(1, x); },
     .bound = Bound,
     .points = {0, -0.5, -1, -20, 0x1p23, -0x1p23, 0x1p52, -0x1p52, 0x1p-64, -0x1p-64, 0x1p-512,
                -0x1p-512},
     .ranges = {{0, 3}, {-6, 0}, {-1e16, -1}},
     .samples = 3000,
     .tables = {Boost("trigamma_data", "x -> trigamma")}},
    {.formula = "Polygamma",
     .real = Polygamma,
     .scale = PolygammaScale,
     .bound = [](const Real& n,
                 const Real& x) { return n < 2 ? Bound(x) : Bound(x) * (16 + n) / 4; },
     .points = {0, -0.5, -1, -1.5, -70.5, 0x1p75, 0x1p537},
     .ranges = {{1e-3, 1e4}, {10, 200}, {-30, 0}},
     .cases = {{200, 2}, {200, -1.5555556}, {200, 73}, {200, -72.5}, {124, -1.5}, {2, 2e-13}},
     .tables = {Boost("polygamma_data", "n x -> polygamma"),
                Boost("polygamma_big_data", "n x -> polygamma"),
                Boost("polygamma_neg_data", "n x -> polygamma"),
                Boost("polygamma_neg_double_data", "n x -> polygamma"),
                Boost("polygamma_small_data", "n x -> polygamma"),
                Boost("polygamma_bug_cases", "n x -> polygamma")}},
};

}  // namespace
}  // namespace lanewise::accuracy
