#include <algorithm>

#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

constexpr auto kItself = [](const auto& x) { return x; };
constexpr auto kWhere = [](const auto& condition, const auto& a, const auto& b) {
  return condition != 0 ? a : b;
};

Real AtLeast(const Real& x, const Real& low) { return IsNan(x) || IsNan(low) ? kNan : Max(x, low); }
Real AtMost(const Real& x, const Real& high) { return -AtLeast(-x, -high); }

const Rows kRows = {
    {.formula = "Where",
     .real = kWhere,
     .complex = [](const Complex& condition, const Complex& a,
                   const Complex& b) { return kWhere(condition.re, a, b); },
     .integer = kWhere},
    {.formula = "Clamp",
     .real = [](const Real& x, const Real& low,
                const Real& high) { return AtMost(AtLeast(x, low), high); },
     .integer = [](Wide x, Wide low, Wide high) { return std::min(std::max(x, low), high); }},
    {.formula = "ClampBelow",
     .real = AtLeast,
     .integer = [](Wide x, Wide low) { return std::max(x, low); }},
    {.formula = "ClampAbove",
     .real = AtMost,
     .integer = [](Wide x, Wide high) { return std::min(x, high); }},
    {.formula = "Unclamped", .real = kItself, .integer = kItself},
};

}  // namespace
}  // namespace lanewise::accuracy
