#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

constexpr auto kSquare = [](const auto& x) { return x * x; };
constexpr auto kMultiplyAdd = [](const auto& a, const auto& b, const auto& c) { return a * b + c; };
constexpr auto kMultiplySubtract = [](const auto& a, const auto& b, const auto& c) {
  return a * b - c;
};

Wide WrappingPower(Wide base, Wide exponent) {
  if (exponent == 0) return 1;
  const Wide root = WrappingPower(base, exponent / 2);
  return root * root * (exponent % 2 == 0 ? 1 : base);
}

std::optional<Wide> Power(Wide base, Wide exponent) {
  if (exponent >= 0) return WrappingPower(base, exponent);
  if (base == 0) return kFault;
  return WrappingPower(1 / base, -exponent);
}

const Rows kRows = {
    {.formula = "Square", .real = kSquare, .integer = kSquare},
    {.formula = "SquareOfBool", .integer = kSquare},
    {.formula = "Reciprocal", .real = [](const Real& x) { return 1 / x; }},
    // The roots of numbers beside 1 and 4 are nearest to ties.
    {.formula = "SquareRoot", .real = Sqrt, .points = {1, 4, 0x1p-70, 0x1p-900}},
    {.formula = "HalfPower", .real = [](const Real& x) { return Pow(x, 0.5); }},
    {.formula = "IntegerPower", .integer = Power},
    {.formula = "MultiplyAdd", .real = kMultiplyAdd, .integer = kMultiplyAdd},
    {.formula = "MultiplySubtract", .real = kMultiplySubtract, .integer = kMultiplySubtract},
};

}  // namespace
}  // namespace lanewise::accuracy
