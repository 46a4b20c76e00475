#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

// Zeros, poles and switches of method; then floats that lie very near a multiple of pi / 2.
const std::vector<double> kAngles = {0,
                                     0.785398,
                                     1.5707963267948966,
                                     3.141592653589793,
                                     0x1p18,
                                     0x1p40,
                                     0x1.f9cbe2p7,
                                     0x1.47d0fep34,
                                     0x1.f37c8ap95,
                                     0x1.6c6cbc45dc8dep5,
                                     0x1.b951f1572eba5p23,
                                     0x1.065c829d6873p39,
                                     0x1.6ac5b262ca1ffp849};
const std::vector<ops::Interval> kAngleRanges = {{1, 0x1p19}, {0x1p17, 0x1p42}};
const std::vector<double> kSines = {0, 0.5, -0.5, 0.84147, 1, -1};

const Rows kRows = {
    {.formula = "Sin",
     .real = Sin,
     .points = kAngles,
     .ranges = kAngleRanges,
     .tables = {Numpy("sin")}},
    {.formula = "Cos",
     .real = Cos,
     .points = kAngles,
     .ranges = kAngleRanges,
     .tables = {Numpy("cos")}},
    {.formula = "Tan",
     .real = Tan,
     .points = kAngles,
     .ranges = kAngleRanges,
     .tables = {Numpy("tan")}},
    {.formula = "Asin", .real = Asin, .points = kSines, .tables = {Numpy("arcsin")}},
    {.formula = "Acos", .real = Acos, .points = kSines, .tables = {Numpy("arccos")}},
    {.formula = "Atan", .real = Atan, .points = {0, 1, -1}, .tables = {Numpy("arctan")}},
    {.formula = "Atan2", .real = Atan2, .points = {0, 1, -1}},
};

}  // namespace
}  // namespace lanewise::accuracy
