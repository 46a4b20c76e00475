#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

using Z = const Complex&;

Complex Reciprocal(Z z) { return Quotient({1, 0}, z); }
Real LargestOfFma(Z a, Z b, Z c) { return LargestTerm(c, b, a); }

const Rows kRows = {
    {.formula = "ComplexSquare",
     .complex = [](DType dtype, Z z) { return UnlessVanishing(dtype, Product(z, z)); }},
    {.formula = "ComplexReciprocal", .complex = Reciprocal},
    {.formula = "ComplexSqrt", .complex = CFunction(std::sqrt), .tables = {CPythonComplex("sqrt")}},
    {.formula = "ComplexRsqrt",
     .complex = [](Z z) { return Reciprocal(InLongDouble(std::sqrt, z)); },
     .checks_sign_of_zero = false},
    {.formula = "ComplexMultiplyAdd",
     .complex = [](Z a, Z b, Z c) { return ScaledSum(c, b, a); },
     .complex_scale = LargestOfFma,
     .checks_sign_of_zero = false},
    {.formula = "ComplexMultiplySubtract",
     .complex = [](Z a, Z b, Z c) { return ScaledSum(-c, b, a); },
     .complex_scale = LargestOfFma,
     .checks_sign_of_zero = false},
};

}  // namespace
}  // namespace lanewise::accuracy
