// The abstract lane type that every formula is written over, and its primitives.
//
// A lane type V holds one or more values of one scalar type: SIMD registers on the CPU, one value
// on the GPU. It converts from a constant, and has these operators:
//   + - * /        Correctly rounded on floats. Integers wrap; their division truncates, and
//                  needs a divisor other than 0 and a quotient that fits.
//   & | ^ ~ << >>  On integers. A count is an int or a V, and less than the width.
//   comparisons    Give a mask, which has & | ^ !. Lanes of equal width share their mask type.
//
// Every primitive is exact or correctly rounded, so a formula gives the same bits everywhere if it
// keeps to two rules:
//   1. A lane's result never depends on another lane. `if (Any(rare))` may skip work, but only
//      lanes in `rare` may take values from it; a loop freezes the lanes that have converged.
//   2. The sign and payload of a NaN never reach a result that is not NaN. The executors make
//      computed NaNs canonical.
#pragma once

#include "kernels/math/traits.h"

namespace lanewise::math {

template <class V>
concept Lanes = requires { typename V::Scalar; };

template <Lanes V>
using ScalarOf = typename V::Scalar;
template <Lanes V>
using MaskOf = typename V::Mask;
template <Lanes V>
using LimitsOf = Limits<ScalarOf<V>>;

// As many lanes as the lanes or mask V, of scalar type T.
template <class T, class V>
using Rebind = typename V::template With<T>;
template <Lanes V>
using SignedOf = Rebind<SignedOfSize<sizeof(ScalarOf<V>)>, V>;
template <Lanes V>
using UnsignedOf = Rebind<UnsignedOfSize<sizeof(ScalarOf<V>)>, V>;

template <class V>
concept FloatLanes = Lanes<V> && FloatScalar<ScalarOf<V>>;
template <class V>
concept IntegerLanes = Lanes<V> && IntegerScalar<ScalarOf<V>>;
template <Lanes V>
inline constexpr bool kIsDouble = kIsSame<ScalarOf<V>, double>;

// The lane type among operands of which the others may be constants.
template <class A, class B, class C = B>
using LanesAmong = Conditional<Lanes<A>, A, Conditional<Lanes<B>, B, C>>;

// a * b + c, rounded once.
template <class A, class B, class C>
auto Fma(A a, B b, C c) {
  return LanesAmong<A, B, C>::Fma(a, b, c);
}

// The upper half of the full product of unsigned integers.
template <IntegerLanes V>
V MultiplyHigh(V a, V b) {
  static_assert(!LimitsOf<V>::kSigned);
  return V::MultiplyHigh(a, b);
}

// `a` where the mask is set, else `b`. A mask of another width costs a conversion.
template <class Mask, class A, class B>
  requires Lanes<LanesAmong<A, B>>
auto Select(Mask mask, A a, B b) {
  using V = LanesAmong<A, B>;
  return V::Select(MaskOf<V>(mask), a, b);
}

// `a < b ? a : b`, so `b` where either is NaN or both are zeros.
template <class A, class B>
auto Min(A a, B b) {
  return LanesAmong<A, B>::Min(a, b);
}

// `a > b ? a : b`, so `b` where either is NaN or both are zeros.
template <class A, class B>
auto Max(A a, B b) {
  return LanesAmong<A, B>::Max(a, b);
}

template <class Mask>
bool Any(Mask mask) {
  return mask.Any();
}

template <FloatLanes V>
MaskOf<V> IsNan(V x) {
  return x.IsNan();
}

// One comparison.
template <FloatLanes V>
MaskOf<V> EitherIsNan(V a, V b) {
  return V::EitherIsNan(a, b);
}

template <FloatLanes V>
V Sqrt(V x) {
  return x.Sqrt();
}

// 1 / x, where both are normal numbers or x is NaN. A GPU then needs no test of the range.
template <FloatLanes V>
V ReciprocalOfModerate(V x) {
  return x.ReciprocalOfModerate();
}

// |x| for arithmetic. The bits of a NaN are not kept.
template <FloatLanes V>
V Magnitude(V x) {
  return x.Magnitude();
}

template <FloatLanes V>
V Floor(V x) {
  return x.Floor();
}

template <FloatLanes V>
V Ceil(V x) {
  return x.Ceil();
}

template <FloatLanes V>
V Trunc(V x) {
  return x.Trunc();
}

// To the nearest integer, ties to even.
template <FloatLanes V>
V Rint(V x) {
  return x.Rint();
}

// Converts values as C++ does. A float that T cannot hold gives a value that must not be used.
template <class T, Lanes V>
Rebind<T, V> Cast(V x) {
  return x.template Cast<T>();
}

// The same bits as T, which has the same width.
template <class T, Lanes V>
Rebind<T, V> BitCast(V x) {
  static_assert(sizeof(T) == sizeof(ScalarOf<V>));
  return x.template BitCast<T>();
}

// table[index mod kSize], for a constexpr table at namespace scope and signed indices as wide as
// its entries. Up to 128 bytes it is one shuffle on AVX-512; otherwise a gather.
template <class T, int kSize, IntegerLanes V>
Rebind<T, V> Lookup(const T (&table)[kSize], V index) {
  static_assert((kSize & (kSize - 1)) == 0 && kIsSame<ScalarOf<V>, SignedOfSize<sizeof(T)>>);
  return Rebind<T, V>::Lookup(table, index & (kSize - 1));
}

// Two entries that are read together.
struct alignas(16) Pair {
  double first;
  double second;
};

// Both members of table[index mod kSize], for a constexpr table at namespace scope and 64-bit
// indices. It takes one load for each lane.
template <int kSize, IntegerLanes I, FloatLanes V>
void LookupPair(const Pair (&table)[kSize], I index, V& first, V& second) {
  static_assert((kSize & (kSize - 1)) == 0 && kIsSame<ScalarOf<I>, uint64>);
  V::LookupPair(table, index & (kSize - 1), first, second);
}

// The value of an operand that is the same in every lane, such as an order, to bound a loop with.
template <Lanes V>
ScalarOf<V> Uniform(V x) {
  return x.First();
}

}  // namespace lanewise::math
