#include <algorithm>

#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

using X = const Real&;
using Z = const Complex&;

Wide Gcd(Wide a, Wide b) { return b == 0 ? std::max(a, -a) : Gcd(b, a % b); }
Wide Lcm(Wide a, Wide b) { return a == 0 ? 0 : std::max(a, -a) / Gcd(a, b) * std::max(b, -b); }

// Beside an infinity, a finite term may overflow.
Value Lerp(X start, X end, X weight) {
  if (IsFinite(start) && IsFinite(end) && IsFinite(weight)) return start + weight * (end - start);
  return 0 <= weight && weight <= 1 ? Value((1 - weight) * start + weight * end) : kUnspecified;
}

Real Replaced(X x, X nan, X positive, X negative) {
  if (IsFinite(x)) return x;
  return IsNan(x) ? nan : x > 0 ? positive : negative;
}

// Either answer will do within the roundings of the tolerance, or if the distance overflows.
Value AreClose(DType dtype, Z a, Z b, Z rtol, Z atol, Z equal_nan) {
  if (IsNan(a) || IsNan(b)) return IsNan(a) && IsNan(b) && equal_nan.re != 0;
  if (a.re == b.re && a.im == b.im) return true;
  if (IsInf(a) || IsInf(b)) return false;
  const Format format(dtype);
  const Real distance = Modulus(a + -b);
  const Real tolerance = atol.re + rtol.re * Modulus(b);
  const Real doubt =
      Ldexp(distance, 3 - format.digits) + Ldexp(1 + rtol.re, 2 + format.min_exponent);
  const bool overflows = Max(distance, rtol.re) > Ldexp(0.49, format.max_exponent);
  if (overflows || Abs(distance - tolerance) < doubt) return kUnspecified;
  return distance <= tolerance;
}

constexpr auto kNever = [](Wide /*x*/) { return false; };
constexpr auto kMaskedFill = [](const auto& x, const auto& mask, const auto& value) {
  return mask != 0 ? value : x;
};

// Neighbours among Fibonacci's numbers take Euclid's algorithm longest.
const std::vector<std::vector<double>> kFibonacci = {{55, 89},
                                                     {144, 233},
                                                     {28657, 17711},
                                                     {1134903170, 1836311903},
                                                     {5527939700884757, 8944394323791464}};

const Rows kRows = {
    {.formula = "AddProduct",
     .real = [](X x, X a, X b, X value) { return x + value * a * b; },
     .integer = [](Wide x, Wide a, Wide b, Wide value) { return x + value * a * b; },
     .scale = [](X x, X a, X b, X value) { return Max(Abs(x), Abs(value * a * b)); },
     .checks_sign_of_zero = false,
     .cases = {{1, 1e30, 1e-30, 1e30}, {0, 1e-30, 1e30, 1e-30}, {-3e38, 4e30, 1e-22, 1e30}}},
    {.formula = "AddQuotient",
     .real = [](X x, X a, X b, X value) { return x + value * a / b; },
     .scale = [](X x, X a, X b, X value) { return Max(Abs(x), Abs(value * a / b)); },
     .checks_sign_of_zero = false,
     .cases = {{1, 1e30, 1e-30, 1e-30}, {0, 1e-30, 1e30, 1e30}, {-3e38, 4e30, 1e-8, 1}}},
    {.formula = "Lerp",
     .real = Lerp,
     .scale = [](X start, X end, X weight) { return Max(Abs(start), Abs(weight * (end - start))); },
     .checks_sign_of_zero = false,
     .points = {0, 0.5, 1},
     .cases = {{-3e38, 3e38, 0.4}, {1.7e308, -1.7e308, 0.6}}},
    {.formula = "GreatestCommonDivisor", .integer = Gcd, .cases = kFibonacci},
    {.formula = "LeastCommonMultiple", .integer = Lcm, .cases = kFibonacci},
    {.formula = "MaskedFill",
     .real = kMaskedFill,
     .complex = [](Z z, Z mask, Z value) { return kMaskedFill(z, mask.re, value); },
     .integer = kMaskedFill,
     .samples = 1000},
    {.formula = "ReplaceNonFinite",
     .real = Replaced,
     .complex =
         [](Z z, Z nan, Z positive, Z negative) {
           return Complex{Replaced(z.re, nan.re, positive.re, negative.re),
                          Replaced(z.im, nan.re, positive.re, negative.re)};
         }},
    {.formula = "Heaviside",
     .real = [](X x, X value) { return x == 0     ? value
                                       : IsNan(x) ? x
                                                  : Real(x > 0 ? 1 : 0); },
     .integer = [](Wide x, Wide value) { return x == 0 ? value : Wide{x > 0}; }},
    {.formula = "TestPositiveInf", .real = [](X x) { return x == kInf; }, .integer = kNever},
    {.formula = "TestNegativeInf", .real = [](X x) { return x == -kInf; }, .integer = kNever},
    {.formula = "TestReal",
     .real = [](X /*x*/) { return true; },
     .complex = [](Z z) { return z.im == 0; },
     .integer = [](Wide /*x*/) { return true; }},
    {.formula = "IsClose",
     .real = [](DType dtype, X a, X b, X rtol, X atol,
                X equal_nan) { return AreClose(dtype, {a}, {b}, {rtol}, {atol}, {equal_nan}); },
     .complex = AreClose,
     .faults = [](X /*a*/, X /*b*/, X rtol, X atol) { return !(rtol >= 0 && atol >= 0); },
     .ranges = {{0, 2}}},
};

}  // namespace
}  // namespace lanewise::accuracy
