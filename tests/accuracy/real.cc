#include "tests/accuracy/real.h"

#include <cmath>
#include <utility>

#include "absl/log/absl_check.h"

namespace lanewise::accuracy {
namespace {

thread_local int precision = Precision::kUsual;

}  // namespace

Precision::Precision(int bits) : outer_(std::exchange(precision, bits)) {
  mpfr_set_emin(mpfr_get_emin_min());
  mpfr_set_emax(mpfr_get_emax_max());
}

Precision::~Precision() { precision = outer_; }

int Precision::Bits() { return precision; }

Real::Real(double value) {
  mpfr_init2(value_, precision);
  mpfr_set_d(value_, value, MPFR_RNDN);
  if (std::isnan(value)) mpfr_setsign(value_, value_, std::signbit(value), MPFR_RNDN);
}

Real::Real(const Real& other) {
  mpfr_init2(value_, mpfr_get_prec(other.value_));
  mpfr_set(value_, other.value_, MPFR_RNDN);
}

Real& Real::operator=(const Real& other) {
  if (this == &other) return *this;
  mpfr_set_prec(value_, mpfr_get_prec(other.value_));
  mpfr_set(value_, other.value_, MPFR_RNDN);
  return *this;
}

Real Real::Parse(const std::string& decimal) {
  Real x;
  ABSL_CHECK_EQ(mpfr_set_str(x.value_, decimal.c_str(), 10, MPFR_RNDN), 0) << decimal;
  return x;
}

Real operator+(const Real& a, const Real& b) { return Call(mpfr_add, a, b); }
Real operator-(const Real& a, const Real& b) { return Call(mpfr_sub, a, b); }
Real operator*(const Real& a, const Real& b) { return Call(mpfr_mul, a, b); }
Real operator/(const Real& a, const Real& b) { return Call(mpfr_div, a, b); }
Real operator-(const Real& x) { return Call(mpfr_neg, x); }

bool operator==(const Real& a, const Real& b) { return mpfr_equal_p(a.get(), b.get()) != 0; }

std::partial_ordering operator<=>(const Real& a, const Real& b) {
  if (IsNan(a) || IsNan(b)) return std::partial_ordering::unordered;
  return mpfr_cmp(a.get(), b.get()) <=> 0;
}

Real LogGamma(const Real& x) {
  Real result;
  int sign = 0;
  mpfr_lgamma(result.get(), &sign, x.get(), MPFR_RNDN);
  return result;
}

}  // namespace lanewise::accuracy
