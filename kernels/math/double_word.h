// Numbers of about twice a float's precision, as unevaluated sums (Dekker, 1971).
//
// Nothing here treats overflow or infinities, which make `lo` NaN, and a `lo` that underflows loses
// its digits. A formula that meets those selects its result around them.
#pragma once

#include "kernels/math/float.h"

namespace lanewise::math {

// hi + lo, where lo is at most a few units in the last place of hi.
template <FloatLanes V>
struct DoubleWord {
  V hi;
  V lo;
};

// a + b exactly, if |a| >= |b| or a is a multiple of b's last place, as 0 is.
template <FloatLanes V>
DoubleWord<V> FastTwoSum(V a, V b) {
  const V sum = a + b;
  return {sum, (a - sum) + b};
}

// a + b exactly.
template <FloatLanes V>
DoubleWord<V> TwoSum(V a, V b) {
  const V sum = a + b;
  const V b_share = sum - a;
  return {sum, (a - (sum - b_share)) + (b - b_share)};
}

// a * b exactly.
template <FloatLanes V>
DoubleWord<V> TwoProduct(V a, V b) {
  const V product = a * b;
  return {product, Fma(a, b, -product)};
}

// a * b + c, if the result is within a factor of two of c.
template <FloatLanes V>
DoubleWord<V> FastTwoFma(V a, V b, V c) {
  const V sum = Fma(a, b, c);
  return {sum, Fma(a, b, c - sum)};
}

template <FloatLanes V>
V Rounded(DoubleWord<V> x) {
  return x.hi + x.lo;
}

template <class Mask, FloatLanes V>
DoubleWord<V> Select(Mask mask, DoubleWord<V> a, DoubleWord<V> b) {
  return {Select(mask, a.hi, b.hi), Select(mask, a.lo, b.lo)};
}

template <FloatLanes V>
DoubleWord<V> operator-(DoubleWord<V> x) {
  return {-x.hi, -x.lo};
}

// The error of a sum is relative to its larger operand.
template <FloatLanes V>
DoubleWord<V> operator+(DoubleWord<V> a, DoubleWord<V> b) {
  const DoubleWord<V> sum = TwoSum(a.hi, b.hi);
  return FastTwoSum(sum.hi, sum.lo + (a.lo + b.lo));
}

template <FloatLanes V>
DoubleWord<V> operator+(DoubleWord<V> a, V b) {
  const DoubleWord<V> sum = TwoSum(a.hi, b);
  return FastTwoSum(sum.hi, sum.lo + a.lo);
}

template <FloatLanes V, class Other>
DoubleWord<V> operator-(DoubleWord<V> a, Other b) {
  return a + -b;
}

template <FloatLanes V>
DoubleWord<V> operator*(DoubleWord<V> a, V b) {
  const DoubleWord<V> product = TwoProduct(a.hi, b);
  return {product.hi, Fma(a.lo, b, product.lo)};
}

template <FloatLanes V>
DoubleWord<V> operator*(DoubleWord<V> a, DoubleWord<V> b) {
  const DoubleWord<V> product = a * b.hi;
  return {product.hi, Fma(a.hi, b.lo, product.lo)};
}

// With one division, for a divisor whose reciprocal is a normal number.
template <FloatLanes V>
DoubleWord<V> operator/(DoubleWord<V> a, DoubleWord<V> b) {
  const V inverse = 1 / b.hi;
  const V quotient = a.hi * inverse;
  return {quotient, (Fma(-quotient, b.hi, a.hi) + Fma(-quotient, b.lo, a.lo)) * inverse};
}

template <FloatLanes V>
DoubleWord<V> Sqrt(DoubleWord<V> x) {
  const V root = Sqrt(x.hi);
  return {root, (Fma(-root, root, x.hi) + x.lo) / Max(root + root, LimitsOf<V>::kMinNormal)};
}

}  // namespace lanewise::math
