// What the oracles of the gamma, beta and zeta functions share.
#pragma once

#include <array>

#include "tests/accuracy/real.h"

namespace lanewise::accuracy {

// Series and continued fractions are summed to this precision.
inline constexpr int kGoodBits = 75;

struct Tails {
  Real lower;
  Real upper;
};

inline bool IsPole(const Real& x) { return x <= 0 && x == Floor(x); }

// The power of two of a finite x, and 0 for 0.
inline int ExponentOf(const Real& x) {
  return x == 0 ? 0 : static_cast<int>(mpfr_get_exp(x.get()));
}

// B(2 k) / (2 k)! from k = 1, where B is Bernoulli's numbers.
inline std::array<Real, 14> BernoulliRatios() {
  std::array<Real, 14> ratios;
  for (unsigned k = 1; k <= ratios.size(); ++k) {
    ratios[k - 1] = -2 * Call(mpfr_zeta_ui, 2 * k) / Pow(-4 * Pi() * Pi(), k);
  }
  return ratios;
}

// Hurwitz's zeta(s, x) for x > 0, by the Euler-Maclaurin formula, to 110 bits.
inline Real HurwitzZeta(Real s, Real x) {
  static const auto kRatios = BernoulliRatios();
  if (IsInf(x)) return 0;
  Real sum = 0;
  for (int k = 0; k < 24; ++k, x += 1) sum += Pow(x, -s);
  const Real power = Pow(x, -s);
  sum += power * (x / (s - 1) + 0.5);
  Real derivative = power * s / x;
  for (const Real& ratio : kRatios) {
    sum += ratio * derivative;
    derivative *= (s + 1) * (s + 2) / (x * x);
    s += 2;
  }
  return sum;
}

}  // namespace lanewise::accuracy
