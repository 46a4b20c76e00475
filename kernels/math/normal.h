// The family of the normal distribution, and the forms of erfc that reach as far into its tail.
#pragma once

#include "kernels/math/error_function.h"
#include "kernels/math/log.h"
#include "kernels/math/normal_tail.h"
#include "kernels/math/shortcut.h"

namespace lanewise::math {

// From here a deficit is negligible beside its asymptote; up to here its polynomials are finite.
template <FloatLanes V>
inline constexpr ScalarOf<V> kDeficitVanishes = ByPrecision<V>(0x1p20, 0x1p30);

// log(1 - ndtr(-x)) for x >= 0, and -x^2 / 2 - log(GaussianOverTail(-x)) below. Both sides share
// that ratio and one logarithm.
template <FloatLanes V>
V LogNdtr(V x) {
  const auto negative = x < 0;
  const V t = Min(kDeficitVanishes<V>, Magnitude(x));
  const V ratio = GaussianOverTail(t);
  const V inverse = ReciprocalOfModerate(ratio);
  const V gaussian = Rounded(Gaussian(Select(negative, 0, Min(fitted::kNormalLimit<V>, t))));
  const V tail = gaussian * inverse;
  // The logarithm magnifies the quotient's rounding by 1 / (1 - tail), which is about 1 + 2 tail.
  const V lost = Select(negative, 0, Fma(tail, ratio, -gaussian) * inverse);
  const auto reduced = LogArgument<V>::OfOnePlus(Select(negative, ratio - 1, -tail));
  const V log = Magnitude(reduced.Log(Fma(lost, Fma(2, tail, 1), Log1pMinusArgument(reduced.f))));
  return -Select(negative, Fma(0.5 * x, x, log), log);
}

// For x >= 0, the reciprocal of the asymptote sqrt(pi) x plus a part that falls from 1; both are
// halved, so that they cannot overflow. Below, 2 exp(x^2) - erfcx(-x).
template <FloatLanes V>
V Erfcx(V x) {
  const V z = Magnitude(x);
  const V t = Min(kDeficitVanishes<V>, z);
  const V inverse = ReciprocalOfModerate(fitted::WideErfcxDeficitDenominator(t));
  const V deficit = Fma(fitted::WideErfcxDeficitNumerator(t), inverse, -fitted::kHalfSqrtPiLo<V>);
  const V y = 0.5 / Fma(z, fitted::kHalfSqrtPi<V>, Fma(-t, deficit, 0.5));
  const auto negative = x < 0;
  if (!Any(negative)) return y;
  return Select(negative, Fma(2, Exp(TwoProduct(x, x)), -y), y);
}

// erfcinv(y) / root - 1 for root^2 = -log(y (2 - y)) in the tail, in two ranges. It is
// positive for an infinite root, so that the infinity survives.
template <FloatLanes V>
V ErfcinvTailExcess(V root) {
  const V u = root - fitted::kErfinvTailOrigin<V>;
  const V v = root - fitted::kErfcinvFarFrom<V>;
  const V numerator =
      Select(v < 0, fitted::ErfinvTailNumerator(u), fitted::ErfcinvFarTailNumerator(v));
  const V denominator =
      Select(v < 0, fitted::ErfinvTailDenominator(u), fitted::ErfcinvFarTailDenominator(v));
  return Select(IsInf(root), 1, numerator / (root * denominator));
}

// erfcinv(y) = lead (1 + excess).
template <FloatLanes V>
struct InverseErfc {
  // As in Erfinv, but 1 - x^2 comes from y = 1 - x, which keeps the digits of the tail.
  explicit InverseErfc(V y) : lead(1 - y), excess(ErfinvExcess(y * (2 - y))) {
    const auto outer = y * (2 - y) < fitted::kErfinvOuterBelow<V>;
    if (Any(outer)) [[unlikely]] {
      const V root = Sqrt(-Log(y * (2 - y)));
      lead = Select(outer, CopySign(root, lead), lead);
      excess = Select(outer, ErfcinvTailExcess(root), excess);
    }
  }

  V lead;
  V excess;
};

template <FloatLanes V>
V Erfcinv(V y) {
  const InverseErfc<V> inverse(y);
  return Fma(inverse.lead, inverse.excess, inverse.lead);
}

// -sqrt(2) erfcinv(2 p). The factor joins the excess, which spares the result a rounding.
template <FloatLanes V>
V Ndtri(V p) {
  constexpr ScalarOf<V> kRise = fitted::kSqrtTwoLessOne<V>;
  if (AllOfSeveral<V>(Magnitude(p - 0.5) > 0.5)) return Nan<V>();
  const InverseErfc<V> inverse(p + p);
  const V lead = 0 - inverse.lead;  // The median is +0.
  return Fma(lead, inverse.excess + Fma(inverse.excess, kRise, kRise), lead);
}

}  // namespace lanewise::math
