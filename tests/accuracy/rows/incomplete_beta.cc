#include <algorithm>
#include <cmath>

#include "tests/accuracy/row.h"
#include "tests/accuracy/rows/gamma_oracles.h"

namespace lanewise::accuracy {
namespace {

// x^a (1 - x)^b / B(a, b).
Real PowerTerm(const Real& a, const Real& b, const Real& x) {
  return Exp(a * Log(x) + b * Log1p(-x) + LogGamma(a + b) - LogGamma(a) - LogGamma(b));
}

// The lower tail over the power term, by the classical continued fraction (DLMF 8.17.22) and
// Lentz's method.
Real Fraction(const Real& a, const Real& b, const Real& x, int bits) {
  Real value = 1;
  Real forward = 1;
  Real backward = 0;
  for (int m = 0;; ++m) {
    const Real before = value;
    for (const Real& d : {-(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + (2 * m + 1))),
                          (m + 1) * (b - (m + 1)) * x / ((a + (2 * m + 1)) * (a + (2 * m + 2)))}) {
      forward = 1 + d / forward;
      backward = 1 / (1 + d * backward);
      value *= forward * backward;
    }
    if (!(Abs(value - before) > Ldexp(Abs(value), -bits))) return 1 / (a * value);
  }
}

// The mass between x and x + h over the power term at x, by the Taylor series of the density f,
// which solves t (1 - t) f' = (a - 1 - (a + b - 2) t) f.
Real Integral(const Real& a, const Real& b, const Real& x, const Real& h) {
  const Real step = h / (x * (1 - x));
  Real sum = 0;
  Real before = 0;
  Real term = 1;
  for (int n = 0; Abs(term) + Abs(before) > Ldexp(1, -kGoodBits - 30); ++n) {
    sum += term / (n + 1);
    const Real next =
        (a - 1 - (a + b - 2) * x - n * (1 - 2 * x)) * term - (a + b - (n + 1)) * h * before;
    before = term;
    term = next * step / (n + 1);
  }
  return sum * step;
}

// For an x below the middle. Near the mean of large shapes the fraction is slow, so it starts
// further out.
Real LowerTail(const Real& a, const Real& b, const Real& x, int bits) {
  const Real start = (a - 5 * Sqrt(a * b / (a + b))) / (a + b);
  if (Min(a, b) < 1e4 || x < start) {
    const Real term = PowerTerm(a, b, x);
    return term < Ldexp(1, -5000) ? 0 : term * Fraction(a, b, x, bits);
  }
  return PowerTerm(a, b, start) * (Fraction(a, b, start, bits) + Integral(a, b, start, x - start));
}

Tails BetaTails(const Real& a, const Real& b, const Real& x) {
  if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1) || (a == b && (a == 0 || IsInf(a)))) {
    return {kNan, kNan};
  }
  if (x == 1 || (x > 0 && (a == 0 || IsInf(b)))) return {1, 0};
  if (x == 0 || b == 0 || IsInf(a)) return {0, 1};
  // A tail may be as small as the smaller shape, and terms as large as the larger cancel.
  const int bits = kGoodBits + std::max(0, -ExponentOf(Min(a, b)));
  const Precision precision(bits + 64 + 2 * std::max(0, ExponentOf(Max(a, b))));
  if (x < (a + 1) / (a + b + 2)) {
    const Real lower = LowerTail(a, b, x, a < 1 ? bits : kGoodBits);
    return {lower, 1 - lower};
  }
  const Real upper = LowerTail(b, a, 1 - x, b < 1 ? bits : kGoodBits);
  return {1 - upper, upper};
}

// Shapes from tiny to huge, each pair at its mean, where methods switch, and far into both tails.
std::vector<std::vector<double>> Cases() {
  std::vector<std::vector<double>> cases = {{1e-310, 1e-310, 0.3},  {1e-310, 2, 0.1},
                                            {1e-3, 1e-3, 1e-320},   {1e-5, 0.5, 1e-320},
                                            {1e308, 1e308, 0.5},    {2, 1.7e308, 1e-308},
                                            {0.5, 1.7e308, 1e-307}, {0x1p100, 0x3p100, 0.25}};
  for (const double a : {1e-20, 1e-3, 0.5, 7.0, 99.0, 100.0, 3e3, 1e10, 1e20}) {
    for (const double b : {1e-3, 0.5, 7.0, 100.0, 1e5, 1e10, 1e30}) {
      const double middle = (a + 1) / (a + b + 2);
      const double deviation = std::sqrt((a + 1) * (b + 1) / (a + b + 2)) / (a + b + 2);
      for (const double z : {-35, -12, -4, -1, 0, 1, 4, 12, 35, 600}) {
        const double x = middle + z * deviation;
        if (x > 0 && x < 1) cases.push_back({a, b, x});
      }
    }
  }
  return cases;
}

Row RowOf(std::string_view formula, Real Tails::* tail) {
  return {.formula = formula,
          .real = [tail](const Real& a, const Real& b,
                         const Real& x) { return BetaTails(a, b, x).*tail; },
          .points = {0, 0.5, 1},
          .ranges = {{0, 1}, {1e-10, 1}, {0, 2}},
          .cases = Cases(),
          .samples = 1500};
}

const Rows kRows = {RowOf("Betainc", &Tails::lower), RowOf("Betaincc", &Tails::upper)};

}  // namespace
}  // namespace lanewise::accuracy
