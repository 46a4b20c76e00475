#include "tests/accuracy/rows/complex_oracles.h"

namespace lanewise::accuracy {
namespace {

using Function = LongComplex (*)(const LongComplex&);

// `except` lists the lines of CPython's table that give NaN where C17 and the array API do not.
Row Direct(std::string_view formula, Function function, std::string_view name,
           std::string_view except = "") {
  constexpr double kRightAngle = 1.5707963267948966;
  return {.formula = formula,
          .complex = CFunction(function),
          .points = kExpPoints,
          .ranges = kExpRanges,
          .cases = {{1e-9, kRightAngle}, {kRightAngle, 1e-9}, {1e-3, 3.14}, {3.14, 1e-3}},
          .tables = {CPythonComplex(name, "re im -> u v", except)}};
}

Row Inverse(std::string_view formula, Function function, std::string_view name,
            std::string_view except = "") {
  return {.formula = formula,
          .complex = CFunction(function),
          .points = {-1, 0, 1, 0x1p30, 0x1p59},
          .ranges = {{-1.5, 1.5}},
          .cases = {{1, 1e-30}, {1e-30, 1}, {-1, 1e-200}, {1e-200, -1}, {0.6, 0.8}},
          .tables = {CPythonComplex(name, "re im -> u v", except)}};
}

const Rows kRows = {
    Direct("ComplexSin", std::sin, "sin"),
    Direct("ComplexCos", std::cos, "cos"),
    Direct("ComplexTan", std::tan, "tan", "tan1001 tan1003 tan1018 tan1031 tan1033 tan1044"),
    Direct("ComplexSinh", std::sinh, "sinh"),
    Direct("ComplexCosh", std::cosh, "cosh"),
    Direct("ComplexTanh", std::tanh, "tanh",
           "tanh1001 tanh1003 tanh1018 tanh1031 tanh1033 tanh1044"),
    Inverse("ComplexAsin", std::asin, "asin"),
    Inverse("ComplexAcos", std::acos, "acos"),
    Inverse("ComplexAtan", std::atan, "atan"),
    Inverse("ComplexAsinh", std::asinh, "asinh"),
    Inverse("ComplexAcosh", std::acosh, "acosh", "acosh1006 acosh1008"),
    Inverse("ComplexAtanh", std::atanh, "atanh"),
};

}  // namespace
}  // namespace lanewise::accuracy
