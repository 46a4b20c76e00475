// A number plus a scaled product, quotient or difference, with no overflow on the way.
#pragma once

#include "kernels/math/exponent.h"

namespace lanewise::math {

// Whether a product or quotient is all there: it has neither overflowed nor lost digits.
template <FloatLanes V>
MaskOf<V> IsInRange(V result, V operand) {
  return IsPositiveNormal(Magnitude(result)) | (operand == 0);
}

// Whether any result is not even normal: the quickest test, since zeros are the common exception.
template <FloatLanes V>
bool AnyAbnormal(V result) {
  // Adding 1 takes the lowest and the highest exponent to 1 and 0.
  const auto one = BitsOf(V(LimitsOf<V>::kMinNormal));
  return Any(((BitsOf(result) + one) & (LimitsOf<V>::kInfinityBits - one)) == 0);
}

// x + term. Halving both lets a large x bring back a term that overflows.
template <FloatLanes V>
V PlusScaled(V x, Scaled<V> term) {
  const auto large = Magnitude(x) > 1;
  const V half = Rounded(Scaled<V>{term.mantissa, Select(large, term.exponent - 1, term.exponent)});
  const V whole = Select(IsInf(x) & IsFinite(term.mantissa), 0, half);
  return Select(large, 2 * Fma(x, 0.5, whole), x + whole);
}

template <FloatLanes V>
Scaled<V> operator*(Scaled<V> a, Scaled<V> b) {
  return {a.mantissa * b.mantissa, a.exponent + b.exponent};
}

template <FloatLanes V>
Scaled<V> operator/(Scaled<V> a, Scaled<V> b) {
  return {a.mantissa / b.mantissa, a.exponent - b.exponent};
}

// x + value a b.
template <Lanes V>
V AddProduct(V x, V a, V b, V value) {
  const V factor = value * a;
  if constexpr (FloatLanes<V>) {
    const V sum = Fma(factor, b, x);
    if (!AnyAbnormal(factor)) [[likely]]
      return sum;
    const auto plain = IsInRange(factor, a) | (value == 0);
    if (!Any(!plain)) return sum;
    return Select(plain | (value == 1), sum,
                  PlusScaled(x, Decompose(value) * Decompose(a) * Decompose(b)));
  } else {
    return x + factor * b;
  }
}

// x + value a / b.
template <FloatLanes V>
V AddQuotient(V x, V a, V b, V value) {
  const V quotient = a / b;
  const V sum = Fma(value, quotient, x);
  if (!AnyAbnormal(quotient)) [[likely]]
    return sum;
  const auto plain = IsInRange(quotient, a);
  if (!Any(!plain)) return sum;
  return Select(plain, sum, PlusScaled(x, Decompose(value) * (Decompose(a) / Decompose(b))));
}

// From the nearer end, so that weights of 0 and 1 give the ends exactly. Where the difference
// overflows or an end is infinite, it weighs each end.
template <FloatLanes V>
V Lerp(V start, V end, V weight) {
  const V difference = end - start;
  const auto from_start = weight < 0.5;
  const V result =
      Fma(Select(from_start, weight, weight - 1), difference, Select(from_start, start, end));
  const auto finite = IsFinite(difference);
  if (!Any(!finite)) [[likely]]
    return result;
  return Select(finite, result, Fma(weight, end, (1 - weight) * start));
}

}  // namespace lanewise::math
