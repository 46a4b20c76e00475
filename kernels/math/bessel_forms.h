// The forms that Bessel and Airy functions share. tools/fit/hankel.py fits their parts.
#pragma once

#include "kernels/math/float.h"

namespace lanewise::math {

// `inside()` where the mask is set, else `outside()`. Each runs only if some lane needs it.
template <class Mask, class Inside, class Outside>
auto Piecewise(Mask mask, Inside inside, Outside outside) {
  decltype(inside()) result = 0;
  if (Any(mask)) result = inside();
  if (Any(!mask)) result = Select(mask, result, outside());
  return result;
}

// A quotient for a small correction, whose last bit does not count, and a moderate denominator.
template <FloatLanes V>
V RoughQuotient(V numerator, V denominator) {
  return numerator * ReciprocalOfModerate(denominator);
}

// sqrt(start + (slope + bend(d)) d) for d >= 0, where d bend(d) is bounded. An exponentially scaled
// Bessel function is the reciprocal of such a root, which halves the error of the radicand.
template <FloatLanes V, class Bend>
V RootOfNearLine(V d, ScalarOf<V> start, ScalarOf<V> slope, Bend bend) {
  // From here the bounded part no longer changes the sum.
  const V t = Min(d, ByPrecision<V>(0x1p14, 0x1p30));
  return Sqrt(Fma(d, slope, Fma(t, bend(t), start)));
}

// pole / x + x (log(x) factor + rest): a function of the second kind and order 1, near 0.
template <FloatLanes V>
V PoleAndLogTerms(V x, ScalarOf<V> pole, V log, V factor, V rest) {
  // At 0, a finite logarithm lets the pole decide.
  const V terms = Fma(Max(-LimitsOf<V>::kBias, log), factor, rest);
  return Fma(x * x, terms, pole) / Magnitude(x);
}

}  // namespace lanewise::math
