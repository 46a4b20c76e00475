#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

using X = const Real&;

// CPython's table has the special values.
Value Polar(X modulus, X angle) {
  if (!IsFinite(modulus) || !IsFinite(angle)) return kUnspecified;
  return Complex{modulus * Cos(angle), modulus * Sin(angle)};
}

Real Sinc(X x) {
  if (x == 0) return 1;
  return IsInf(x) || IsInteger(x) ? 0 : SinPi(x) / (Pi() * x);
}

Value ComplexSinc(const Complex& z) {
  if (!IsFinite(z)) return Complex{kNan, kNan};
  if (IsZero(z)) return Complex{1, 0};
  const Real y = Pi() * Max(Min(z.im, 1e9), -1e9);
  return UnlessSwamped(Complex{SinPi(z.re) * Cosh(y), CosPi(z.re) * Sinh(y)} / (z * Pi()), 0x1p-18);
}

const Rows kRows = {
    {.formula = "Radians", .real = [](X x) { return x * Pi() / 180; }},
    {.formula = "Degrees", .real = [](X x) { return x * 180 / Pi(); }},
    {.formula = "Polar", .real = Polar, .tables = {CPythonComplex("rect")}},
    {.formula = "Sinc", .real = Sinc, .points = {0, 0.5, 1, -1.5, 2, 1001, 0x1p22, 0x1p23, 0x1p52}},
    {.formula = "ComplexSinc",
     .complex = ComplexSinc,
     .checks_sign_of_zero = false,
     .points = {0, 0.11, 0.5, 1, -2, 29, 227},
     .ranges = {{-1, 1}, {-60, 60}, {-500, 500}},
     .cases = {{2.98902798, -0.500310123}, {6.3579333834051767e-06, -2.89972805825664}}},
};

}  // namespace
}  // namespace lanewise::accuracy
