#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

using Z = const Complex&;

bool IsNormal(DType dtype, Z z) {
  const Format format(dtype);
  const Real size = Max(Abs(z.re), Abs(z.im));
  return IsZero(z) || (IsFinite(z) && size >= Ldexp(1, format.min_exponent + format.digits) &&
                       size < Ldexp(0.99, format.max_exponent));
}

// z + factor term, where all are finite.
Value Blend(Z z, Z term, Z factor) {
  if (!IsFinite(z) || !IsFinite(term) || !IsFinite(factor)) return kUnspecified;
  return UnlessSwamped(z + factor * term, 0x1p-18);
}

Value BlendOfNormal(DType dtype, Z z, Z term, Z factor) {
  return IsNormal(dtype, term) ? Blend(z, term, factor) : kUnspecified;
}

Value Silu(Z z) {
  if (!IsFinite(z)) return kUnspecified;
  const Complex power = Complex{Cos(z.im), -Sin(z.im)} * Exp(Min(-z.re, 1e6));
  return UnlessSwamped(z / (Complex{1, 0} + power), 0x1p-18);
}

Complex Softsign(Z z) {
  if (IsNan(z)) return {kNan, kNan};
  return IsInf(z) ? Bounded(z) / Modulus(Bounded(z)) : z / (1 + Modulus(z));
}

Complex Tanh(Z z) { return InLongDouble(std::tanh, z); }

const Rows kRows = {
    {.formula = "ComplexAddProduct",
     .complex = [](DType dtype, Z z, Z a, Z b,
                   Z value) { return BlendOfNormal(dtype, z, a * b, value); },
     .complex_scale = [](Z z, Z a, Z b, Z value) { return LargestTerm(z, a * b, value); },
     .checks_sign_of_zero = false},
    {.formula = "ComplexAddQuotient",
     .complex = [](DType dtype, Z z, Z a, Z b,
                   Z value) { return BlendOfNormal(dtype, z, a / b, value); },
     .complex_scale = [](Z z, Z a, Z b, Z value) { return LargestTerm(z, a / b, value); },
     .checks_sign_of_zero = false},
    {.formula = "ComplexLerp",
     .complex = [](Z start, Z end, Z weight) { return Blend(start, end + -start, weight); },
     .complex_scale = [](Z start, Z end,
                         Z weight) { return LargestTerm(start, end + -start, weight); },
     .checks_sign_of_zero = false,
     .cases = {{-3e38, 3e38, 3e38, -3e38, 0.4, 0}, {1.7e308, 1e308, -1.7e308, 1e308, 0.6, 0.1}}},
    {.formula = "ComplexSilu",
     .complex = Silu,
     .checks_sign_of_zero = false,
     .points = kExpPoints,
     .ranges = kExpRanges,
     .cases = {{0, 3.141592653589793}, {-41, 1}, {-150, 1e30}}},
    {.formula = "ComplexSoftsign", .complex = Softsign},
    {.formula = "ComplexTanhShrink",
     .complex = [](Z z) { return IsFinite(z) ? Value(z + -Tanh(z)) : kUnspecified; },
     .complex_scale = [](Z z) { return Max(Modulus(z), Modulus(Tanh(z))); },
     .checks_sign_of_zero = false},
};

}  // namespace
}  // namespace lanewise::accuracy
