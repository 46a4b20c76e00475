#include "tests/accuracy/row.h"
#include "tests/accuracy/rows/gamma_oracles.h"

namespace lanewise::accuracy {
namespace {

// An s beyond 2^80 changes no float result, but would overflow MPFR's.
Real OfPositive(const Real& s, const Real& q) {
  const Real first = Pow(q, -Min(s, 0x1p80));
  return IsInf(first) || first == 0 ? first : HurwitzZeta(Min(s, 0x1p80), q);
}

Real LargestTerm(const Real& s, const Real& q) { return q < 0 ? Pow(Abs(q - Rint(q)), -s) : 0; }

Value Zeta(DType dtype, const Real& s, const Real& q) {
  if (!(s >= 1) || IsNan(q)) return kNan;
  if (s == 1 || IsPole(q)) return kInf;
  if (q > 0) return OfPositive(s, q);
  if (s != Floor(s)) return kNan;
  const Real above = OfPositive(s, q - Floor(q));
  const Real below = OfPositive(s, Ceil(q) - q);
  if (s / 2 == Floor(s / 2)) return above + below - OfPositive(s, 1 - q);
  if (IsInteger(2 * q)) return OfPositive(s, 1 - q);
  const Real overflow = Ldexp(1, dtype == DType::kFloat32 ? 128 : 1024);
  if (Min(above, below) >= overflow / 2) return kUnspecified;
  return above - below + OfPositive(s, 1 - q);
}

const Rows kRows = {
    {.formula = "Zeta",
     .real = Zeta,
     .scale = LargestTerm,
     .points = {0, 1, 2},
     .ranges = {{1, 3}, {1, 200}, {1e-10, 1e10}},
     .cases = {{1, 1e-7},
               {1, 1e-15},
               {2, 1e38},
               {2, 1e308},
               {1e7, 1},
               {1e17, 1},
               {2, -0.5},
               {3, -0.5},
               {3, -1000.25},
               {4, -7.7},
               {101, -0.49},
               {100, -0.49},
               {1001, -2.5}},
     .samples = 2000,
     .tables = {Boost("zeta_data", "s 1 -> riemann_zeta"),
                Boost("zeta_1_up_data", "s 1 -> riemann_zeta")}},
    {.formula = "RiemannZeta",
     .real = [](const Real& s) { return Call(mpfr_zeta, s); },
     .points = {0, 1, -1, -2, -20, 25, 54, -0x1p-60, -65, -260},
     .ranges = {{-2, 2}, {-70, 60}, {-270, 0}},
     .samples = 1500,
     .tables = {Boost("zeta_data", "s -> riemann_zeta"),
                Boost("zeta_1_up_data", "s -> riemann_zeta")}},
};

}  // namespace
}  // namespace lanewise::accuracy
