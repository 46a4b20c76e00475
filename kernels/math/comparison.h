// Comparisons, tests of a number's class, and logic on bool lanes of 0 or 1.
#pragma once

#include "kernels/math/complex.h"

namespace lanewise::math {

template <class Value>
auto Equal(Value a, Value b) {
  if constexpr (IsComplex<Value>) {
    return (a.re == b.re) & (a.im == b.im);
  } else {
    return a == b;
  }
}

template <class Value>
auto NotEqual(Value a, Value b) {
  return !Equal(a, b);
}

template <Lanes V>
MaskOf<V> Less(V a, V b) {
  return a < b;
}

template <Lanes V>
MaskOf<V> LessEqual(V a, V b) {
  return a <= b;
}

template <Lanes V>
MaskOf<V> Greater(V a, V b) {
  return a > b;
}

template <Lanes V>
MaskOf<V> GreaterEqual(V a, V b) {
  return a >= b;
}

template <class Value>
auto TestNan(Value x) {
  if constexpr (IntegerLanes<Value>) {
    return Rebind<uint8, Value>(0);
  } else {
    return IsNan(x);
  }
}

template <class Value>
auto TestInf(Value x) {
  if constexpr (IntegerLanes<Value>) {
    return Rebind<uint8, Value>(0);
  } else {
    return IsInf(x);
  }
}

template <class Value>
auto TestFinite(Value x) {
  if constexpr (IntegerLanes<Value>) {
    return Rebind<uint8, Value>(1);
  } else {
    return IsFinite(x);
  }
}

template <IntegerLanes V>
V LogicalAnd(V a, V b) {
  return a & b;
}

template <IntegerLanes V>
V LogicalOr(V a, V b) {
  return a | b;
}

template <IntegerLanes V>
V LogicalXor(V a, V b) {
  return a ^ b;
}

template <IntegerLanes V>
V LogicalNot(V x) {
  return x ^ 1;
}

}  // namespace lanewise::math
