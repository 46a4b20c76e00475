#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

using Z = const Complex&;

// `a` if its modulus is the larger (for a `sign` of -1, the smaller), else `b`.
Value Extreme(Z a, Z b, int sign) {
  if (IsNan(a) || IsNan(b)) return Complex{kNan, kNan};
  const Precision exact(4400);
  const Real excess = (Norm(a) - Norm(b)) * sign;
  const bool larger_parts_differ = Max(Abs(a.re), Abs(a.im)) != Max(Abs(b.re), Abs(b.im));
  if (larger_parts_differ && excess > 0 && excess < Norm(a) * 0x1p-44) return kUnspecified;
  return excess > 0 ? a : b;
}

Value Larger(Z a, Z b) { return Extreme(a, b, 1); }
Value Smaller(Z a, Z b) { return Extreme(a, b, -1); }

// Beside an infinity, a part that is negligible beside the other may count as zero.
Value QuotientOrOpen(Z a, Z b) {
  const auto lopsided = [](Z z) { return IsFinite(z) && IsLopsided(z, 0x1p-100); };
  if ((IsInf(a) && lopsided(b)) || (IsInf(b) && lopsided(a))) return kUnspecified;
  return UnlessSwamped(Quotient(a, b), 0x1p-100);
}

const std::vector<std::vector<double>> kTies = {{3, 4, 5, 0},
                                                {5, 0, -4, 3},
                                                {0.1, 0.7, 0.7, -0.1},
                                                {1e30, 1e-30, 1e30, 0},
                                                {9999993, 13333324, 0, 16666655}};
const std::vector<std::vector<double>> kRealAlphas = {{1, 2, kInf, 3, 2, 0}, {1, 2, 3, 4, -0.3, 0}};

const Rows kRows = {
    {.formula = "ComplexAdd", .complex = [](Z a, Z b) { return a + b; }},
    {.formula = "ComplexSubtract", .complex = [](Z a, Z b) { return a + -b; }},
    {.formula = "ComplexAddScaled",
     .complex = ScaledSum,
     .complex_scale = LargestTerm,
     .checks_sign_of_zero = false,
     .cases = kRealAlphas},
    {.formula = "ComplexSubtractScaled",
     .complex = [](Z a, Z b, Z alpha) { return ScaledSum(a, b, -alpha); },
     .complex_scale = LargestTerm,
     .checks_sign_of_zero = false,
     .cases = kRealAlphas},
    {.formula = "ComplexMultiply",
     .complex = [](DType dtype, Z a, Z b) { return UnlessVanishing(dtype, Product(a, b)); },
     .cases = {{1.9e19, 8e18, 1.9e19, 8e18}, {1.4e154, 6e153, 1.4e154, 6e153}}},
    {.formula = "ComplexDivide", .complex = QuotientOrOpen, .points = {0x1p-48, 0x1p48}},
    {.formula = "ComplexMaximum", .complex = Larger, .cases = kTies},
    {.formula = "ComplexMinimum", .complex = Smaller, .cases = kTies},
    {.formula = "ComplexMaximumNumber",
     .complex = [](Z a, Z b) { return Larger(IsNan(a) ? b : a, IsNan(b) ? a : b); },
     .cases = kTies},
    {.formula = "ComplexMinimumNumber",
     .complex = [](Z a, Z b) { return Smaller(IsNan(a) ? b : a, IsNan(b) ? a : b); },
     .cases = kTies},
};

}  // namespace
}  // namespace lanewise::accuracy
