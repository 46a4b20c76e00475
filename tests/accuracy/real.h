// MPFR numbers as values, so that oracles read like maths. Infinities, NaN and signed zeros behave
// as in C; the exponent's range is far wider than float64's.
#pragma once

#include <mpfr.h>

#include <compare>
#include <concepts>
#include <cstdint>
#include <string>

namespace lanewise::accuracy {

// Sets the bits of the numbers that this thread makes while it lives.
class Precision {
 public:
  static constexpr int kUsual = 128;

  explicit Precision(int bits);
  Precision(const Precision&) = delete;
  Precision& operator=(const Precision&) = delete;
  ~Precision();

  static int Bits();

 private:
  int outer_;
};

class Real {
 public:
  Real(double value = 0);  // NOLINT(google-explicit-constructor)
  Real(const Real& other);
  Real& operator=(const Real& other);
  ~Real() { mpfr_clear(value_); }

  static Real Parse(const std::string& decimal);

  double ToDouble() const { return mpfr_get_d(value_, MPFR_RNDN); }
  int ToInt() const { return static_cast<int>(mpfr_get_si(value_, MPFR_RNDZ)); }
  mpfr_ptr get() { return value_; }
  mpfr_srcptr get() const { return value_; }

 private:
  mpfr_t value_;
};

inline mpfr_srcptr Unwrap(const Real& x) { return x.get(); }
auto Unwrap(std::integral auto n) { return n; }

// Any MPFR function that ends in a rounding mode, such as Call(mpfr_jn, 2, x).
template <class Function, class... Arguments>
Real Call(Function function, const Arguments&... arguments) {
  Real result;
  function(result.get(), Unwrap(arguments)..., MPFR_RNDN);
  return result;
}

Real operator+(const Real& a, const Real& b);
Real operator-(const Real& a, const Real& b);
Real operator*(const Real& a, const Real& b);
Real operator/(const Real& a, const Real& b);
Real operator-(const Real& x);
inline Real& operator+=(Real& a, const Real& b) { return a = a + b; }
inline Real& operator-=(Real& a, const Real& b) { return a = a - b; }
inline Real& operator*=(Real& a, const Real& b) { return a = a * b; }
inline Real& operator/=(Real& a, const Real& b) { return a = a / b; }
bool operator==(const Real& a, const Real& b);
std::partial_ordering operator<=>(const Real& a, const Real& b);

inline constexpr double kInf = __builtin_inf();
inline constexpr double kNan = __builtin_nan("");
inline Real Pi() { return Call(mpfr_const_pi); }

inline bool IsNan(const Real& x) { return mpfr_nan_p(x.get()) != 0; }
inline bool IsInf(const Real& x) { return mpfr_inf_p(x.get()) != 0; }
inline bool IsFinite(const Real& x) { return mpfr_number_p(x.get()) != 0; }
inline bool IsInteger(const Real& x) { return mpfr_integer_p(x.get()) != 0; }
inline bool SignBit(const Real& x) { return mpfr_signbit(x.get()) != 0; }

// x 2^exponent.
inline Real Ldexp(const Real& x, int64_t exponent) { return Call(mpfr_mul_2si, x, exponent); }
inline Real Fma(const Real& a, const Real& b, const Real& c) { return Call(mpfr_fma, a, b, c); }

#define LANEWISE_UNARY(Name, name) \
  inline Real Name(const Real& x) { return Call(mpfr_##name, x); }
LANEWISE_UNARY(Abs, abs)
LANEWISE_UNARY(Sqrt, sqrt)
LANEWISE_UNARY(Floor, rint_floor)
LANEWISE_UNARY(Ceil, rint_ceil)
LANEWISE_UNARY(Trunc, rint_trunc)
LANEWISE_UNARY(Rint, rint)
LANEWISE_UNARY(Exp, exp)
LANEWISE_UNARY(Exp2, exp2)
LANEWISE_UNARY(Expm1, expm1)
LANEWISE_UNARY(Log, log)
LANEWISE_UNARY(Log2, log2)
LANEWISE_UNARY(Log10, log10)
LANEWISE_UNARY(Log1p, log1p)
LANEWISE_UNARY(Sin, sin)
LANEWISE_UNARY(Cos, cos)
LANEWISE_UNARY(Tan, tan)
LANEWISE_UNARY(SinPi, sinpi)
LANEWISE_UNARY(CosPi, cospi)
LANEWISE_UNARY(Asin, asin)
LANEWISE_UNARY(Acos, acos)
LANEWISE_UNARY(Atan, atan)
LANEWISE_UNARY(Sinh, sinh)
LANEWISE_UNARY(Cosh, cosh)
LANEWISE_UNARY(Tanh, tanh)
LANEWISE_UNARY(Asinh, asinh)
LANEWISE_UNARY(Acosh, acosh)
LANEWISE_UNARY(Atanh, atanh)
LANEWISE_UNARY(Erf, erf)
LANEWISE_UNARY(Erfc, erfc)
#undef LANEWISE_UNARY

#define LANEWISE_BINARY(Name, name) \
  inline Real Name(const Real& a, const Real& b) { return Call(mpfr_##name, a, b); }
LANEWISE_BINARY(Pow, pow)
LANEWISE_BINARY(Hypot, hypot)
LANEWISE_BINARY(Atan2, atan2)
LANEWISE_BINARY(Fmod, fmod)
LANEWISE_BINARY(CopySign, copysign)
// These two pass over a NaN, and order -0 below +0.
LANEWISE_BINARY(Max, max)
LANEWISE_BINARY(Min, min)
#undef LANEWISE_BINARY

// log |Gamma(x)|.
Real LogGamma(const Real& x);

struct Complex {
  Real re;
  Real im;
};

inline Real Modulus(const Complex& z) { return Hypot(z.re, z.im); }

}  // namespace lanewise::accuracy
