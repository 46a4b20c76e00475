#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

bool AreEqual(const Complex& a, const Complex& b) { return a.re == b.re && a.im == b.im; }

template <class Relation>
Row Ordering(std::string_view formula, Relation relation) {
  return {.formula = formula, .real = relation, .integer = relation};
}

template <class Test>
Row Class(std::string_view formula, Test test, bool of_integers) {
  return {.formula = formula, .real = test, .complex = test, .integer = [=](Wide /*x*/) {
            return of_integers;
          }};
}

const Rows kRows = {
    {.formula = "Equal", .real = std::equal_to(), .complex = AreEqual, .integer = std::equal_to()},
    {.formula = "NotEqual",
     .real = std::not_equal_to(),
     .complex = std::not_fn(AreEqual),
     .integer = std::not_equal_to()},
    Ordering("Less", std::less()),
    Ordering("LessEqual", std::less_equal()),
    Ordering("Greater", std::greater()),
    Ordering("GreaterEqual", std::greater_equal()),
    Class(
        "TestNan", [](const auto& x) { return IsNan(x); }, false),
    Class(
        "TestInf", [](const auto& x) { return IsInf(x); }, false),
    Class(
        "TestFinite", [](const auto& x) { return IsFinite(x); }, true),
    {.formula = "LogicalAnd", .integer = std::logical_and()},
    {.formula = "LogicalOr", .integer = std::logical_or()},
    {.formula = "LogicalXor", .integer = std::not_equal_to()},
    {.formula = "LogicalNot", .integer = std::logical_not()},
};

}  // namespace
}  // namespace lanewise::accuracy
