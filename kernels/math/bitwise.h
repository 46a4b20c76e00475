// Ops on the bits of integers.
#pragma once

#include "kernels/math/values.h"

namespace lanewise::math {

template <IntegerLanes V>
V BitwiseAnd(V a, V b) {
  return a & b;
}

template <IntegerLanes V>
V BitwiseOr(V a, V b) {
  return a | b;
}

template <IntegerLanes V>
V BitwiseXor(V a, V b) {
  return a ^ b;
}

template <IntegerLanes V>
V BitwiseNot(V x) {
  return ~x;
}

template <IntegerLanes V>
V BitwiseNotOfBool(V x) {
  return x ^ 1;
}

// The longest shift that V's operators take, which is also a mask of the counts that they do.
template <IntegerLanes V>
inline constexpr int kLongestShift = LimitsOf<V>::kBits - 1;

template <IntegerLanes V>
V ShiftLeft(V x, V count) {
  const V valid = count & kLongestShift<V>;
  return Select(valid == count, x << valid, 0);
}

template <IntegerLanes V>
V ShiftRight(V x, V count) {
  const V valid = count & kLongestShift<V>;
  if constexpr (LimitsOf<V>::kSigned) {
    return x >> Select(valid == count, valid, kLongestShift<V>);
  } else {
    return Select(valid == count, x >> valid, 0);
  }
}

// The same two, for many integers and one count.

template <IntegerLanes V>
auto ShiftLeft(V count) {
  const int bits = static_cast<int>(Uniform(count) & kLongestShift<V>);
  const V kept = Select(count == bits, ~V(0), 0);
  return [bits, kept](V x) { return (x << bits) & kept; };
}

template <IntegerLanes V>
auto ShiftRight(V count) {
  const auto valid = (count & kLongestShift<V>) == count;
  const int bits = static_cast<int>(Uniform(Select(valid, count, ~V(0))) & kLongestShift<V>);
  const V kept = LimitsOf<V>::kSigned ? ~V(0) : Select(valid, ~V(0), 0);
  return [bits, kept](V x) { return (x >> bits) & kept; };
}

}  // namespace lanewise::math
