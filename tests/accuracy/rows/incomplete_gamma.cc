#include <algorithm>
#include <cmath>

#include "tests/accuracy/row.h"
#include "tests/accuracy/rows/gamma_oracles.h"

// MPFR's own incomplete gamma function is too slow for a large a.
namespace lanewise::accuracy {
namespace {

Real PoissonTerm(const Real& a, const Real& x) { return Exp(a * Log(x) - x - LogGamma(a + 1)); }

// The upper tail may be as small as a / 30000, so a tiny a takes more bits.
Tails BySeries(const Real& a, const Real& x) {
  const int extra_bits = std::max(0, -std::ilogb(a.ToDouble())) + 16;
  const Precision precision(Precision::kUsual + extra_bits);
  Real sum = 0;
  Real term = 1;
  for (int k = 1; term > Ldexp(sum, -kGoodBits - extra_bits); ++k) {
    sum += term;
    term *= x / (a + k);
  }
  const Real lower = PoissonTerm(a, x) * sum;
  return {lower, 1 - lower};
}

// Legendre's continued fraction, as the sum of the differences of its convergents.
Tails ByFraction(const Real& a, const Real& x) {
  Real ratio = 1 / (x - a + 1);
  Real term = ratio;
  Real sum = term;
  for (int k = 1; Abs(term) > Ldexp(sum, -kGoodBits); ++k) {
    const Real carried = k * (a - k) * ratio;
    ratio = 1 / (x - a + (2 * k + 1) + carried);
    term *= -carried * ratio;
    sum += term;
  }
  const Real upper = PoissonTerm(a, x) * a * sum;
  return {1 - upper, upper};
}

// The limit of ByExpansion at x = a.
Tails AtMean(const Real& a) {
  const Real excess = (1 + (1 - 125 / (56 * a)) / (180 * a)) / (3 * Sqrt(2 * Pi() * a));
  return {0.5 + excess, 0.5 - excess};
}

// Three terms of Temme's expansion in closed form, which cancel heavily.
Tails ByExpansion(const Real& a, const Real& x) {
  const Precision precision(600);
  const Real m = (x - a) / a;
  const Real eta = CopySign(Sqrt(2 * (m - Log1p(m))), m);
  const Real u = 1 / m;
  const Real c0 = u - 1 / eta;
  const Real c1 = Pow(eta, -3) - u * (1 + 12 * u * (1 + u)) / 12;
  const Real c2 = u * (1 + u * (24 + u * (600 + u * (1440 + u * 864)))) / 288 - 3 * Pow(eta, -5);
  const Real z = eta * Sqrt(a / 2);
  const Real rest = Exp(-z * z) * (c0 + (c1 + c2 / a) / a) / Sqrt(2 * Pi() * a);
  return {Erfc(-z) / 2 - rest, Erfc(z) / 2 + rest};
}

Tails GammaTails(const Real& a, const Real& x) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || IsInf(a)))) return {kNan, kNan};
  if (a == 0 || IsInf(x)) return {1, 0};
  if (x == 0 || IsInf(a)) return {0, 1};
  if (a > 1e5 && Abs(x - a) < a / 2) return x == a ? AtMean(a) : ByExpansion(a, x);
  return x < Max(a, 8) ? BySeries(a, x) : ByFraction(a, x);
}

Row RowOf(std::string_view formula, Real Tails::* tail, std::string_view columns) {
  return {.formula = formula,
          .real = [tail](const Real& a, const Real& x) { return GammaTails(a, x).*tail; },
          .points = {0.75, 1, 1.5, 3, 20},
          .ranges = {{0, 2}, {1e-10, 2}, {0, 60}, {10, 1000}},
          // Switches between methods, far tails and huge shapes.
          .cases = {{1, 0.75},      {1e-3, 0.75},   {1e-3, 1.5},    {1e-40, 0.5},  {1e-310, 0.5},
                    {20, 20},       {20, 10},       {20, 40},       {300, 150},    {300, 600},
                    {2400, 1200},   {2400, 4800},   {2800, 3600},   {2800, 2178},  {21000, 27000},
                    {1, 100},       {1, 740},       {19, 0.05},     {1.01, 1e-40}, {1e5, 1e5},
                    {8e5, 8e5},     {1e6, 1e6},     {1e12, 1e12},   {1e30, 1e30},  {1e-3, 3},
                    {19.99, 19.73}, {1.01, 1e-310}, {1.001, 3e-308}},
          .samples = 4000,
          .tables = {Boost("igamma_small_data", columns), Boost("igamma_med_data", columns),
                     Boost("igamma_big_data", columns), Boost("igamma_int_data", columns)}};
}

const Rows kRows = {
    RowOf("Igamma", &Tails::lower, "a x -> igamma"),
    RowOf("Igammac", &Tails::upper, "a x -> igammac"),
};

}  // namespace
}  // namespace lanewise::accuracy
