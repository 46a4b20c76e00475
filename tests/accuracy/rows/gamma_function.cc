#include <algorithm>
#include <functional>

#include "tests/accuracy/row.h"
#include "tests/accuracy/rows/gamma_oracles.h"

namespace lanewise::accuracy {
namespace {

// Enough bits for the sum of any two floats.
constexpr int kExactSums = 2200;

// The sum of mvlgamma's terms, each passed through `each`.
template <class Function>
Real SumOfTerms(const Real& x, const Real& p, Function each) {
  Real sum = p * (p - 1) / 4 * Log(Pi());
  for (int j = 0; j < p.ToInt(); ++j) sum += each(LogGamma(x - 0.5 * j));
  return sum;
}

Value Mvlgamma(const Real& x, const Real& p) {
  if (x < (p - 1) / 2) return kUnspecified;
  return SumOfTerms(x, p, std::identity());
}

// To a small absolute error, since large values cancel.
Real CloseLogGamma(const Real& x) {
  const Precision precision(Precision::kUsual + std::max(0, ExponentOf(x)));
  return LogGamma(x);
}

Real Betaln(const Real& a, const Real& b) {
  if (IsNan(a) || IsNan(b)) return kNan;
  const Real p = Min(a, b);
  const Real q = Max(a, b);
  if (IsInf(q) || IsInf(p)) return p > 0 ? -kInf : kInf;
  const Precision precision(kExactSums);
  if (IsPole(p) && q > 0 && IsPole(p + q)) return Betaln(q, 1 - (p + q));
  if (IsPole(p) || IsPole(q)) return kInf;
  return CloseLogGamma(p) + CloseLogGamma(q) - CloseLogGamma(p + q);
}

Real BetalnScale(const Real& a, const Real& b) {
  if (a >= 0 && b >= 0) return Max(1, -Log(Min(a, b)));
  Real largest = Log(Pi() + Abs(a) + Abs(b));
  const Precision precision(kExactSums);
  for (const Real& x : {a, b, a + b}) {
    const Precision usual(Precision::kUsual);
    if (x < 0 && !IsPole(x)) largest = Max(largest, -Log(Abs(SinPi(x)) / Pi()));
    if (x > 0) largest = Max(largest, -Log(x));
  }
  return largest;
}

const Rows kRows = {
    {.formula = "Gamma",
     .real = [](const Real& x) { return Call(mpfr_gamma, x); },
     .bound = [](const Real& x) { return x < 0 ? 8 : 4; },
     // Results overflow, and turn subnormal.
     .points = {0, 1, -1, 2, 32, 33, -20, 35.0401, 171.6243, -38.5, -171.5, -177.5, 0x1p-128,
                0x1p-1024},
     .ranges = {{-2, 3}, {-45, 36}, {-190, 172}},
     .samples = 3000,
     .tables = {Boost("lgamma_factorials", "x -> gamma"), Boost("lgamma_near_0", "x -> gamma"),
                Boost("lgamma_near_1", "x -> gamma"), Boost("lgamma_near_2", "x -> gamma"),
                Boost("lgamma_near_m10", "x -> gamma"), Boost("lgamma_near_m55", "x -> gamma"),
                // Those lines have the value for a neighbour of their subnormal argument.
                CPythonMath("gamma", "gam0047 gam0067")}},
    {.formula = "Mvlgamma",
     .real = Mvlgamma,
     .scale = [](const Real& x, const Real& p) { return SumOfTerms(x, p, Abs); },
     .points = {0.5, 1, 1.5, 2, 127.5},
     .ranges = {{0, 6}, {100, 1000}},
     .cases = {{1, 1}, {2, 1}, {1.5, 2}, {1, 3}, {128, 256}, {0x1p23, 8}, {0x1p52, 8}},
     .samples = 500},
    {.formula = "Betaln",
     .real = Betaln,
     .scale = BetalnScale,
     .bound = [](const Real& a, const Real& b) { return a < 0 || b < 0 ? 16 : 8; },
     .points = {0, 0.5, 1, -1, -2},
     .ranges = {{0, 2}, {1e-10, 1e10}, {-10, 10}},
     .cases = {{1, 1},
               {1e10, 1e10},
               {0.5, 1e10},
               {3, 1e30},
               {1e-40, 1e30},
               {0.01, 1e200},
               {-0.5, 1e10},
               {-1000000.5, 2.25},
               {-3, 2},
               {-2.5, 0.5},
               {1e38, 2e38},
               {1e308, 1e308}},
     .samples = 2000},
};

}  // namespace
}  // namespace lanewise::accuracy
