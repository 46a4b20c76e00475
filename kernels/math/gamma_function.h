// The family of the gamma function itself, and of the logarithms of its products.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/fitted/gamma_function.h"
#include "kernels/math/log_beta.h"
#include "kernels/math/log_gamma.h"
#include "kernels/math/shortcut.h"

namespace lanewise::math {

// Arguments are cut off here, beyond where gamma and zeta overflow and their reciprocals vanish.
inline constexpr int kGammaLimit = 512;

// lgamma(x) on [1, kGammaLimit] by Stirling's formula, closely enough for its exponential.
template <FloatLanes V>
DoubleWord<V> StirlingExponent(V x, V inverse) {
  return (LogDoubleWord(x) - V(1)) * (x - 0.5) + fitted::StirlingRemainder(inverse);
}

// sin(pi x) / pi, with its sign, for any x.
template <FloatLanes V>
V SignedSinPiOverPi(V x) {
  const V half = 0.5 * Rint(x);
  const V sine = SinPiOverPi(OffsetFromInteger(x));
  return Select(Rint(half) == half, sine, -sine);
}

// Stirling's formula from 1, and a polynomial for 1 / gamma(1 + x) below. Small whole numbers take
// their factorial from a table, so that it is exact where a float can hold it. For x < 0,
// gamma(x) = pi / (sin(pi x) gamma(1 - x)); the poles there are NaN.
template <FloatLanes V>
V Gamma(V x) {
  if (AllOfSeveral<V>(x > kGammaLimit)) return Infinity<V>();
  const V z = Min(kGammaLimit, Magnitude(x));
  const auto small = z < 1;
  const V slope = fitted::ReciprocalGammaSlope(z);
  const V inverse = 1 / Select(small, Fma(x * z, slope, x), z);
  const Scaled<V> large = ExpScaled(StirlingExponent(Max(1, z), inverse));
  V y =
      Select(small, inverse, Rounded(Scaled<V>{large.mantissa, Select(small, 0, large.exponent)}));

  const V shifted = x + (kRoundingShift<V> - 1);
  const auto tabled =
      (shifted - (kRoundingShift<V> - 1) == x) & (x > 0) & (x <= fitted::kFactorials<V>);
  if (Any(tabled)) y = Select(tabled, fitted::Factorial(SignedBitsOf(shifted)), y);

  const auto negative = x < 0;
  if (!Any(negative)) return y;
  const V sine = SignedSinPiOverPi(x);
  const V quotient =
      Select(small, Fma(z, slope, 1), 1) / Select(small, sine, sine * z * large.mantissa);
  const V reflected = Rounded(Scaled<V>{quotient, Select(small, 0, -large.exponent)});
  return Select(negative, Select(sine == 0, Nan<V>(), reflected), y);
}

// p (p - 1) log(pi) / 4 plus lgamma(x - j / 2) for j below p. The sum's roundings are kept, so that
// its error does not grow with p.
template <FloatLanes V>
V Mvlgamma(V x, V order) {
  const int p = static_cast<int>(Uniform(order));
  V sum = order * (order - 1) * fitted::kQuarterLogPi<V>;
  V lost = 0;
  for (int j = 0; j < p; ++j) {
    const DoubleWord<V> next = TwoSum(sum, Lgamma(Fma(j, V(-0.5), x)));
    sum = next.hi;
    lost = lost + next.lo;
  }
  // Min turns the NaN beside an infinite sum into a number.
  return sum + Min(lost, LimitsOf<V>::kMax);
}

}  // namespace lanewise::math
