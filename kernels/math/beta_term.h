// What the beta function and the tails of its distribution share. With a' = max(a, 1),
//
//   gamma(1 + a) = a'^a exp(-a [a >= 1]) / PoissonScale(a),
//
// so in gamma(1 + a + b) / (gamma(1 + a) gamma(1 + b)) the large parts can be cancelled exactly.
#pragma once

#include "kernels/math/poisson_term.h"

namespace lanewise::math {

// What is left of the three exponentials: that quotient has the factor exp(-BetaLeftover(a, b)).
template <FloatLanes V>
V BetaLeftover(V a, V b) {
  return Select(a + b < 1, 0, Select(a < 1, a, 0) + Select(b < 1, b, 0));
}

// 1 / PoissonScale(a)^2. Shapes near overflow are cut off.
template <FloatLanes V>
V InverseSquareOfScale(V a) {
  a = Min(ByPrecision<V>(0x1p120, 0x1p1000), a);
  const V small = Fma(a, fitted::ReciprocalGammaSlope(a), 1);
  const V inverse = ReciprocalOfModerate(Select(a < 1, small * small, a));
  return Select(a < 1, inverse, Fma(a, 2 * fitted::kPi<V>, fitted::StirlingExcess(inverse)));
}

// The quotient's three scales, under one root. It is wrong only if both shapes are near overflow.
template <FloatLanes V>
V BetaScale(V a, V b) {
  return Sqrt(InverseSquareOfScale(a + b) / InverseSquareOfScale(a) / InverseSquareOfScale(b));
}

}  // namespace lanewise::math
