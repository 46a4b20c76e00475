// Oracles for the complex families: textbook arithmetic in MPFR, and the C library's functions.
#pragma once

#include <complex>

#include "tests/accuracy/element.h"

namespace lanewise::accuracy {

inline bool IsNan(const Complex& z) { return IsNan(z.re) || IsNan(z.im); }
inline bool IsInf(const Complex& z) { return IsInf(z.re) || IsInf(z.im); }
inline bool IsFinite(const Complex& z) { return IsFinite(z.re) && IsFinite(z.im); }
inline bool IsZero(const Complex& z) { return z.re == 0 && z.im == 0; }

// Whether one part, though not zero, is less than `ratio` times the other.
inline bool IsLopsided(const Complex& z, double ratio) {
  const Real smaller = Min(Abs(z.re), Abs(z.im));
  return smaller > 0 && smaller < ratio * Max(Abs(z.re), Abs(z.im));
}

// Where the modulus overflows, a part that is within the error bound need not, or may do so with
// either sign.
inline Value UnlessSwamped(const Complex& z, double ratio) {
  return Modulus(z) > 1e38 && IsLopsided(z, ratio) ? kUnspecified : Value(z);
}

// Where all of z underflows, the signs of the zeros are those of sums of rounded terms.
inline Value UnlessVanishing(DType dtype, const Complex& z) {
  const Real modulus = Modulus(z);
  return modulus > 0 && modulus < Ldexp(1, Format(dtype).min_exponent) ? kUnspecified : Value(z);
}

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

// a + alpha b. Nothing is promised where a product that may overflow meets an infinity.
inline Value ScaledSum(const Complex& a, const Complex& b, const Complex& alpha) {
  if (alpha.im == 0) return a + b * alpha.re;
  return IsFinite(a) ? Value(a + Product(alpha, b)) : kUnspecified;
}

inline Real LargestTerm(const Complex& a, const Complex& b, const Complex& alpha) {
  return Max(Modulus(a), Modulus(alpha * b));
}

using LongComplex = std::complex<long double>;

// A function of the C library, which has C99's special values and branch cuts, in a precision at
// least 11 bits beyond float64's.
inline Complex InLongDouble(LongComplex (*function)(const LongComplex&), const Complex& z) {
  const auto part = [](const Real& x) { return IsNan(x) ? kNan : mpfr_get_ld(x.get(), MPFR_RNDN); };
  const auto real = [](long double x) {
    Real result;
    mpfr_set_ld(result.get(), x, MPFR_RNDN);
    return result;
  };
  const LongComplex result = function({part(z.re), part(z.im)});
  return {real(result.real()), real(result.imag())};
}

inline auto CFunction(LongComplex (*function)(const LongComplex&)) {
  return [=](const Complex& z) { return InLongDouble(function, z); };
}

// Where the exponentials switch methods, overflow or underflow.
inline const std::vector<double> kExpPoints = {-745, -708, -103, -87,  -40,
                                               0,    0.35, 40,   88.7, 709.8};
inline const std::vector<ops::Interval> kExpRanges = {{-1, 1}, {-200, 200}, {-1500, 1500}};

}  // namespace lanewise::accuracy
