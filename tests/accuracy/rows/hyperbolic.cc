#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

// Where n first changes, where 1 + 4^-n first rounds, and where the result overflows.
const std::vector<double> kPoints = {0, 0.34657, 8, 18.4, 89.41598, -89.41598, 710.47586};
const std::vector<ops::Interval> kRanges = {{-1.5, 1.5}, {-90, 90}, {-712, 712}};

const Rows kRows = {
    {.formula = "Sinh",
     .real = Sinh,
     .points = kPoints,
     .ranges = kRanges,
     .tables = {Numpy("sinh")}},
    {.formula = "Cosh",
     .real = Cosh,
     .points = kPoints,
     .ranges = kRanges,
     .tables = {Numpy("cosh")}},
    {.formula = "Tanh",
     .real = Tanh,
     .points = {0, 0.625, -0.625, 9, 19, 32},
     .ranges = {{-1.5, 1.5}},
     .tables = {Numpy("tanh")}},
    {.formula = "Asinh",
     .real = Asinh,
     // The second and third are where 1 + x first differs from 1.
     .points = {0, 0x1p-24, 0x1p-53, 0.41667, 1.15, 0x1p32, -0x1p32},
     .ranges = {{-1.5, 1.5}},
     .tables = {Numpy("arcsinh"), Boost("asinh_data", "x -> asinh")}},
    {.formula = "Acosh",
     .real = Acosh,
     .points = {1, 0x1p32},
     .ranges = {{1, 1.5}},
     .tables = {Numpy("arccosh"), Boost("acosh_data", "x -> acosh")}},
    {.formula = "Atanh",
     .real = Atanh,
     .points = {0, 0.26, 0.5, 1, -1, 1 - 0x1p-20, 1 - 0x1p-49},
     .tables = {Numpy("arctanh"), Boost("atanh_data", "x -> atanh")}},
};

}  // namespace
}  // namespace lanewise::accuracy
