#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

using Z = const Complex&;

Complex ScaledSum(Z a, Z b, Z alpha) { return a + (alpha.im == 0 ? b * alpha.re : Product(alpha, b)); }

// Nothing is promised where a term that overflows meets an infinity.
Value ScaledSumOrOpen(Z a, Z b, Z alpha) {
  if (alpha.im != 0 && !IsFinite(a)) return kUnspecified;
  return ScaledSum(a, b, alpha);
}

Real LargestTerm(Z a, Z b, Z alpha) { return Max(Modulus(a), Modulus(alpha * b)); }

Complex Larger(Z a, Z b) {
  if (IsNan(a) || IsNan(b)) return {kNan, kNan};
  const Precision exact(4400);
  return Norm(a) > Norm(b) ? a : b;
}

Complex Smaller(Z a, Z b) {
  if (IsNan(a) || IsNan(b)) return {kNan, kNan};
  const Precision exact(4400);
  return Norm(a) < Norm(b) ? a : b;
}

const std::vector<std::vector<double>> kTies = {
    {3, 4, 5, 0}, {5, 0, -4, 3}, {0.1, 0.7, 0.7, -0.1}, {1e30, 1e-30, 1e30, 0}, {7, 24, 15, 20}};
const std::vector<std::vector<double>> kRealAlphas = {{1, 2, kInf, 3, 2, 0}, {1, 2, 3, 4, -0.3, 0}};

const Rows kRows = {
    {.formula = "ComplexAdd", .complex = [](Z a, Z b) { return a + b; }},
    {.formula = "ComplexSubtract", .complex = [](Z a, Z b) { return a + -b; }},
    {.formula = "ComplexAddScaled",
     .complex = ScaledSumOrOpen,
     .complex_scale = LargestTerm,
     .checks_sign_of_zero = false,
     .cases = kRealAlphas},
    {.formula = "ComplexSubtractScaled",
     .complex = [](Z a, Z b, Z alpha) { return ScaledSumOrOpen(a, b, -alpha); },
     .complex_scale = LargestTerm,
     .checks_sign_of_zero = false,
     .cases = kRealAlphas},
    {.formula = "ComplexMultiply",
     .complex = Product,
     .cases = {{1.9e19, 8e18, 1.9e19, 8e18}, {1.4e154, 6e153, 1.4e154, 6e153}}},
    {.formula = "ComplexDivide", .complex = Quotient, .points = {0x1p-48, 0x1p48}},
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
