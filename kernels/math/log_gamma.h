// lgamma: the logarithm of the gamma function's magnitude.
#pragma once

#include "kernels/math/log.h"
#include "kernels/math/reflection.h"

namespace lanewise::math {

// For a normal x > 0. Three ranges share one logarithm and one division:
//   from 3      Stirling's formula, (x - 1/2) (log(x) - 1) + c + s(1 / x^2) / x.
//   from 3/4    lgamma(1 + a) = a (a - 1) m(a) with a = x - 1, which has both zeros as factors;
//               m is its value at 1 plus a smaller rational function.
//   below       lgamma(1 + a) - log(x), with a = x.
template <FloatLanes V>
V LogGammaOfPositive(V x) {
  const auto small = x < 0.75;
  const auto large = x >= 3;
  const V a = Select(small, x, x - 1);
  constexpr ScalarOf<V> kSeriesVanishes = 0x1p60;
  const V inverse = ReciprocalOfModerate(
      Select(large, Min(x, kSeriesVanishes), fitted::LogGammaSlopeDenominator(a)));

  // log(x) = coarse + fine. The first is exact, also after subtracting 1.
  const auto [mantissa, n] = SplitNormal(x, fitted::kLogLow<V>);
  const V f = mantissa - 1;
  const V fine = f + Fma(n, fitted::kShortLn2Lo<V>, Log1pMinusArgument(f));
  const V log_less_one = Fma(n, fitted::kShortLn2<V>, -1) + fine;
  const V log = Fma(n, fitted::kShortLn2<V>, fine);

  const V series = fitted::StirlingSeries(inverse * inverse);
  const V stirling = Fma(x - 0.5, log_less_one, Fma(inverse, series, fitted::kStirlingOffset<V>));
  const V m = Fma((a - 1) * fitted::LogGammaSlopeNumerator(a), inverse, fitted::kDigammaOfTwo<V>);
  return Select(large, stirling, Fma(Fma(a, a, -a), m, -Select(small, log, 0)));
}

// For x < 0, lgamma(x) = -log |x sin(pi x) / pi| - lgamma(-x). Beside 0 it is -log |x|.
template <FloatLanes V>
V Lgamma(V x) {
  constexpr ScalarOf<V> kTiny = LimitsOf<V>::kEpsilon;
  const V z = Magnitude(x);
  const V y = LogGammaOfPositive(z);
  const auto rare = x < kTiny;
  if (!Any(rare)) [[likely]]
    return y;
  const auto tiny = z < kTiny;
  const V product = Select(tiny, z, z * Magnitude(SinPiOverPi(OffsetFromInteger(x))));
  const V reflected = -Log(product) - Select(tiny, 0, y);
  return Select(rare, Select(product > 0, reflected, Infinity<V>()), y);
}

}  // namespace lanewise::math
