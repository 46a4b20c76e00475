#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

constexpr auto kSum = [](const auto& a, const auto& b) { return a + b; };
constexpr auto kDifference = [](const auto& a, const auto& b) { return a - b; };
constexpr auto kProduct = [](const auto& a, const auto& b) { return a * b; };
constexpr auto kScaledSum = [](const auto& a, const auto& b, const auto& c) { return a + c * b; };
constexpr auto kScaledDifference = [](const auto& a, const auto& b, const auto& c) {
  return a - c * b;
};

Wide Larger(Wide a, Wide b) { return a > b ? a : b; }
Wide Smaller(Wide a, Wide b) { return a < b ? a : b; }

const Rows kRows = {
    {.formula = "Add", .real = kSum, .integer = kSum},
    {.formula = "AddScaled", .real = kScaledSum, .integer = kScaledSum},
    {.formula = "Subtract", .real = kDifference, .integer = kDifference},
    {.formula = "SubtractScaled", .real = kScaledDifference, .integer = kScaledDifference},
    {.formula = "Multiply", .real = kProduct, .integer = kProduct},
    {.formula = "Divide", .real = [](const Real& a, const Real& b) { return a / b; }},
    {.formula = "Negate",
     .real = [](const Real& x) { return -x; },
     .complex = [](const Complex& z) { return Complex{-z.re, -z.im}; },
     .integer = [](Wide x) { return -x; }},
    {.formula = "Maximum",
     .real = [](const Real& a, const Real& b) { return IsNan(a) || IsNan(b) ? kNan : Max(a, b); },
     .integer = Larger},
    {.formula = "Minimum",
     .real = [](const Real& a, const Real& b) { return IsNan(a) || IsNan(b) ? kNan : Min(a, b); },
     .integer = Smaller},
    {.formula = "MaximumNumber", .real = Max, .integer = Larger},
    {.formula = "MinimumNumber", .real = Min, .integer = Smaller},
};

}  // namespace
}  // namespace lanewise::accuracy
