// Textbook arithmetic on complex MPFR numbers, for the rows of the complex families.
#pragma once

#include "tests/accuracy/row.h"

namespace lanewise::accuracy {

inline bool IsNan(const Complex& z) { return IsNan(z.re) || IsNan(z.im); }
inline bool IsInf(const Complex& z) { return IsInf(z.re) || IsInf(z.im); }
inline bool IsFinite(const Complex& z) { return IsFinite(z.re) && IsFinite(z.im); }
inline bool IsZero(const Complex& z) { return z.re == 0 && z.im == 0; }

inline Real Norm(const Complex& z) { return z.re * z.re + z.im * z.im; }
inline Complex Conjugate(const Complex& z) { return {z.re, -z.im}; }

inline Complex operator-(const Complex& z) { return {-z.re, -z.im}; }
inline Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator*(const Complex& z, const Real& x) { return {z.re * x, z.im * x}; }
inline Complex operator/(const Complex& z, const Real& x) { return {z.re / x, z.im / x}; }
inline Complex operator*(const Complex& a, const Complex& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
inline Complex operator/(const Complex& a, const Complex& b) { return a * Conjugate(b) / Norm(b); }

// A finite number in the direction of an infinite z; any other z itself.
inline Complex Bounded(const Complex& z) {
  const auto unit = [](const Real& x) { return IsNan(x) ? 0 : CopySign(IsInf(x) ? 1 : 0, x); };
  return IsInf(z) ? Complex{unit(z.re), unit(z.im)} : z;
}

// a b with C's infinities.
inline Complex Product(const Complex& a, const Complex& b) {
  const Complex plain = a * b;
  return IsNan(plain.re) && IsNan(plain.im) ? Bounded(a) * Bounded(b) * kInf : plain;
}

// a / b with C's infinities.
inline Complex Quotient(const Complex& a, const Complex& b) {
  if (b.im == 0) return a / b.re;
  if (IsInf(a) && IsInf(b)) return {kNan, kNan};
  if (IsInf(b)) return a / Bounded(b) * 0;
  if (!IsInf(a)) return a / b;
  const Complex direction = Bounded(a) / b;
  const auto stretched = [](const Real& x) { return x == 0 ? x : x * kInf; };
  return {stretched(direction.re), stretched(direction.im)};
}

}  // namespace lanewise::accuracy
