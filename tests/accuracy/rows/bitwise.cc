#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

// A count out of range shifts every bit out.
int Count(Wide count) { return count < 0 || count > 64 ? 64 : static_cast<int>(count); }

const Rows kRows = {
    {.formula = "BitwiseAnd", .integer = std::bit_and()},
    {.formula = "BitwiseOr", .integer = std::bit_or()},
    {.formula = "BitwiseXor", .integer = std::bit_xor()},
    {.formula = "BitwiseNot", .integer = std::bit_not()},
    {.formula = "BitwiseNotOfBool", .integer = std::logical_not()},
    {.formula = "ShiftLeft",
     .integer = [](Wide x, Wide count) { return x << Count(count); },
     .ranges = {{0, 70}}},
    {.formula = "ShiftRight",
     .integer = [](Wide x, Wide count) { return x >> Count(count); },
     .ranges = {{0, 70}}},
};

}  // namespace
}  // namespace lanewise::accuracy
