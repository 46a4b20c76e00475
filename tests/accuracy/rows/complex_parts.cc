#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

using Z = const Complex&;

constexpr auto kItself = [](const auto& x) { return x; };
constexpr auto kZero = [](const auto& /*x*/) { return 0; };

Complex Direction(Z z) {
  if (IsNan(z)) return {kNan, kNan};
  return IsZero(z) ? Complex{0, 0} : Bounded(z) / Modulus(Bounded(z));
}

const Rows kRows = {
    {.formula = "FromParts", .real = [](const Real& x, const Real& y) { return Complex{x, y}; }},
    {.formula = "RealPart",
     .real = kItself,
     .complex = [](Z z) { return z.re; },
     .integer = kItself},
    {.formula = "ImaginaryPart",
     .real = kZero,
     .complex = [](Z z) { return z.im; },
     .integer = kZero},
    {.formula = "Conjugate", .real = kItself, .complex = Conjugate, .integer = kItself},
    {.formula = "ComplexAbsolute",
     .complex = Modulus,
     .tables = {CPythonComplex("polar", "re im -> u")}},
    {.formula = "SquaredModulus", .complex = [](Z z) { return IsInf(z) ? kInf : Norm(z); }},
    {.formula = "Angle",
     .complex = [](Z z) { return Atan2(z.im, z.re); },
     .tables = {CPythonComplex("polar", "re im -> v")}},
    {.formula = "AngleOfReal", .real = [](const Real& x) { return Atan2(0, x); }},
    {.formula = "ComplexSignum", .complex = Direction},
};

}  // namespace
}  // namespace lanewise::accuracy
