// The family of powers and roots of floats that round more than once.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/hypot.h"
#include "kernels/math/log.h"

namespace lanewise::math {

// x^y by C99's rules, given exp(y log|x|), which is NaN where that is exp(0 * infinity).
template <FloatLanes V>
V SpecialPower(V x, V y, V magnitude) {
  const auto whole = Rint(y) == y;
  const auto odd = whole & (Rint(0.5 * y) != 0.5 * y);
  const auto undefined = (x < 0) & IsFinite(x) & !whole;
  const auto one = (y == 0) | (x == 1) | ((x == -1) & IsInf(y));
  return Select(one, 1, Select(undefined, Nan<V>(), Select(odd, XorSign(magnitude, x), magnitude)));
}

// exp(y log|x|), with the logarithm and the product in double words.
template <FloatLanes V>
V Pow(V x, V y) {
  constexpr ScalarOf<V> kNormalResults = ByPrecision<V>(87, 708);
  const DoubleWord<V> log = LogDoubleWord(Magnitude(x)) * y;
  if (Any(!((x > 0) & (Magnitude(log.hi) < kNormalResults)))) return SpecialPower(x, y, Exp(log));
  const auto [mantissa, exponent] = ExpOfModerate(log);
  return mantissa * PowerOfTwo(exponent);
}

template <FloatLanes V>
V ReciprocalSqrt(V x) {
  return 1 / Sqrt(x);
}

}  // namespace lanewise::math
