// The classical orthogonal polynomials, each as its first step and its recurrence.
#pragma once

#include "kernels/math/recurrence.h"

namespace lanewise::math {

// The four kinds share their recurrence, and differ in p[1] = slope x + offset.
template <FloatLanes V>
auto Chebyshev(V x, V n, double slope, double offset) {
  return OrthogonalPolynomial(x, n, {slope, offset}, [](double) { return RecurrenceStep{2}; });
}

// The same at 2 x - 1, which is not rounded.
template <FloatLanes V>
auto ShiftedChebyshev(V x, V n, double slope, double offset) {
  return OrthogonalPolynomial(x, n, {2 * slope, offset - slope},
                              [](double) { return RecurrenceStep{4, -2}; });
}

template <FloatLanes V>
auto ChebyshevT(V x, V n) {
  return Chebyshev(x, n, 1, 0);
}

template <FloatLanes V>
auto ChebyshevU(V x, V n) {
  return Chebyshev(x, n, 2, 0);
}

template <FloatLanes V>
auto ChebyshevV(V x, V n) {
  return Chebyshev(x, n, 2, -1);
}

template <FloatLanes V>
auto ChebyshevW(V x, V n) {
  return Chebyshev(x, n, 2, 1);
}

template <FloatLanes V>
auto ShiftedChebyshevT(V x, V n) {
  return ShiftedChebyshev(x, n, 1, 0);
}

template <FloatLanes V>
auto ShiftedChebyshevU(V x, V n) {
  return ShiftedChebyshev(x, n, 2, 0);
}

template <FloatLanes V>
auto ShiftedChebyshevV(V x, V n) {
  return ShiftedChebyshev(x, n, 2, -1);
}

template <FloatLanes V>
auto ShiftedChebyshevW(V x, V n) {
  return ShiftedChebyshev(x, n, 2, 1);
}

template <FloatLanes V>
auto HermiteH(V x, V n) {
  return OrthogonalPolynomial(x, n, {2}, [](double k) { return RecurrenceStep{2, 0, 2 * k}; });
}

template <FloatLanes V>
auto HermiteHe(V x, V n) {
  return OrthogonalPolynomial(x, n, {1}, [](double k) { return RecurrenceStep{1, 0, k}; });
}

template <FloatLanes V>
auto LaguerreL(V x, V n) {
  return OrthogonalPolynomial(x, n, {-1, 1},
                              [](double k) { return RecurrenceStep{-1, 2 * k + 1, k, true}; });
}

template <FloatLanes V>
auto LegendreP(V x, V n) {
  return OrthogonalPolynomial(x, n, {1},
                              [](double k) { return RecurrenceStep{2 * k + 1, 0, k, true}; });
}

}  // namespace lanewise::math
