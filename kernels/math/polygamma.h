// polygamma(n, x) = (-1)^s n! zeta(s, x) with s = n + 1, where zeta(s, x) is the sum of (x + k)^-s
// over k >= 0.
//
// The first term is factored out, with its exponent kept apart, so nothing overflows on the way.
// Its power costs at most n roundings; the error of all the rest does not grow with n.
#pragma once

#include "kernels/math/digamma.h"

namespace lanewise::math {

// base^n for n >= 1, by squaring.
template <class T>
T PowerBySquaring(const T& base, int n) {
  int bit = 1;
  while (2 * bit <= n) bit *= 2;
  T power = base;
  for (bit /= 2; bit > 0; bit /= 2) {
    power = power * power;
    if ((n & bit) != 0) power = power * base;
  }
  return power;
}

// Numbers in [0, 1], each held as 1 minus itself. Unlike a plain number's, the relative error of
// such a shortfall does not grow in a power.
template <FloatLanes V, int kCount>
struct Shortfalls {
  friend Shortfalls operator*(Shortfalls a, const Shortfalls& b) {
    for (int k = 0; k < kCount; ++k) a.of[k] = Fma(b.of[k], 1 - a.of[k], a.of[k]);
    return a;
  }

  V of[kCount];
};

// N terms are summed, and M of the Euler-Maclaurin series stand for the rest. For every s and x,
// that leaves a relative error of at most about ((2 M + 1) / (2 pi e N))^(2 M + 1) / pi.
template <FloatLanes V>
inline constexpr int kZetaTerms = ByPrecision<V>(3, 7);
template <FloatLanes V>
inline constexpr int kZetaSeriesTerms = ByPrecision<V>(4, 10);

// The weights of ScaledZeta that give zeta itself.
template <FloatLanes V>
struct UnitWeights {
  V OfTerm(int /*k*/) const { return 1; }
  V OfTail() const { return 1; }
  void RaiseTail() {}
};

// The weights that give zeta(s, a) + (-1)^s zeta(s, 1 - a), for 0 < a <= 1/2. Each power
// (k + a)^-j has a partner (k + 1 - a)^-j. Their ratio is known as a shortfall, so the difference
// keeps its digits where it vanishes, at a = 1/2.
template <FloatLanes V>
class MirrorWeights {
 public:
  MirrorWeights(V a, int n) : adds_(n % 2 == 1) {
    Shortfalls<V, kLast + 1> ratios;
    for (int k = 0; k <= kLast; ++k) ratios.of[k] = Fma(-2, a, 1) / ((k + 1) - a);
    const auto powers = PowerBySquaring(ratios, n);
    terms_ = powers * ratios;
    tail_ = {powers.of[kLast]};
    tail_ratio_ = {ratios.of[kLast]};
  }

  V OfTerm(int k) const { return Weight(terms_.of[k]); }
  V OfTail() const { return Weight(tail_.of[0]); }
  void RaiseTail() { tail_ = tail_ * tail_ratio_; }

 private:
  static constexpr int kLast = kZetaTerms<V>;

  V Weight(V shortfall) const { return adds_ ? 2 - shortfall : shortfall; }

  bool adds_;
  Shortfalls<V, kLast + 1> terms_;
  Shortfalls<V, 1> tail_;
  Shortfalls<V, 1> tail_ratio_;
};

// w^s zeta(s, w), by the Euler-Maclaurin series in powers w^-j. Each has the weight OfTail(), whose
// j starts at n.
template <FloatLanes V, class Weights>
V ScaledZetaTail(V w, V inverse, V n, Weights& weights) {
  const V integral = w / n * weights.OfTail();
  weights.RaiseTail();
  V sum = 0.5 * weights.OfTail();
  const V inverse_square = inverse * inverse;
  V derivative = (n + 1) * inverse;
  for (int m = 0; m < kZetaSeriesTerms<V>; ++m) {
    weights.RaiseTail();
    sum = Fma(fitted::EulerMaclaurin<V>(m) * weights.OfTail(), derivative, sum);
    weights.RaiseTail();
    derivative = derivative * ((n + (2 * m + 2)) * (n + (2 * m + 3)) * inverse_square);
  }
  return integral + sum;
}

// x^s zeta(s, x), with a weight on each term.
template <FloatLanes V, class Weights>
V ScaledZeta(V x, int n, Weights weights) {
  constexpr int kTerms = kZetaTerms<V>;
  const V w = x + kTerms;
  const V inverse = 1 / w;
  Shortfalls<V, kTerms> ratios;  // Of x / (x + k), from k = 1.
  for (int k = 1; k < kTerms; ++k) ratios.of[k - 1] = k / (x + k);
  ratios.of[kTerms - 1] = kTerms * inverse;
  const auto powers = PowerBySquaring(ratios, n + 1);
  V sum = (1 - powers.of[kTerms - 1]) * ScaledZetaTail(w, inverse, V(n), weights);
  for (int k = kTerms - 1; k > 0; --k) sum = Fma(1 - powers.of[k - 1], weights.OfTerm(k), sum);
  return sum + weights.OfTerm(0);
}

// n! zeta(s, x) for x >= 0, with a weight on each term. A subnormal x passes for some other tiny
// number: all of them overflow.
template <FloatLanes V, class Weights>
V FactorialTimesZeta(V x, int n, Weights weights) {
  constexpr double kUnderflowsFrom = ByPrecision<V>(0x1p80, 0x1p550);
  x = Min(kUnderflowsFrom, x);
  const auto [mantissa, exponent] = SplitNormal(x, fitted::kSqrtHalf<V>);
  const auto power = SplitNormal(PowerBySquaring(mantissa, n + 1), fitted::kSqrtHalf<V>);
  const V sum = ScaledZeta(x, n, weights);
  return Rounded(Scaled<V>{fitted::FactorialSignificand<V>(n) * sum / power.mantissa,
                           fitted::FactorialExponent<V>(n) - Fma(exponent, n + 1, power.exponent)});
}

// n! zeta(s, x) for x < 0, given n! zeta(s, 1 - x). The sum of (x + k)^-s over all integers k is
// periodic, and has (-1)^s zeta(s, 1 - x) too much. The poles are infinity.
template <FloatLanes V>
V ReflectZeta(V x, int n, V mirrored) {
  const V r = OffsetFromInteger(x);
  const V a = Magnitude(r);
  const V periodic = FactorialTimesZeta(a, n, MirrorWeights<V>(a, n));
  // Where the periodic part overflows, it is by far the larger.
  const V excess = Select(IsInf(periodic), 0, mirrored);
  const V sum = n % 2 == 1 ? periodic - excess : XorSign(periodic, r) + excess;
  return Select(a > 0, sum, Infinity<V>());
}

template <FloatLanes V>
V Polygamma(V order, V x) {
  const int n = static_cast<int>(Uniform(order));
  if (n == 0) return Digamma(x);
  if (n == 1) return Trigamma(x);
  const auto negative = x < 0;
  V y = FactorialTimesZeta(Select(negative, 1 - x, Magnitude(x)), n, UnitWeights<V>());
  if (Any(negative)) [[unlikely]] {
    y = Select(negative, ReflectZeta(x, n, y), y);
  }
  return n % 2 == 1 ? y : -y;
}

}  // namespace lanewise::math
