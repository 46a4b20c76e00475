#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

// Small whole powers of small whole numbers must come out exact.
Real PowBound(const Real& x, const Real& y) {
  const bool whole = IsInteger(x) && IsInteger(y) && y >= 0;
  return whole && Abs(Pow(x, y)) <= 0x1p24 ? 0.5 : 2;
}

std::vector<std::vector<double>> PowCases() {
  // Results near overflow and underflow, where the logarithm's error is magnified most.
  std::vector<std::vector<double>> cases = {{2, 128},        {2, -149},          {2, 1024},
                                            {2, -1074},      {1.016, 5500},      {0.992, 12000},
                                            {1.032, 22000},  {0.984, 45000},     {1.0001, 880000},
                                            {1.000001, 7e8}, {-0.5, 0x1p24 - 1}, {-1, 0x1p53 - 1}};
  for (int x = -12; x <= 12; ++x) {
    for (int y = -3; y <= 8; ++y) cases.push_back({1.0 * x, 1.0 * y});
  }
  return cases;
}

const Rows kRows = {
    {.formula = "Pow",
     .real = Pow,
     .bound = PowBound,
     .points = {1, -1, 0},
     .ranges = {{0.5, 2}, {-150, 150}, {-1100, 1100}},
     .cases = PowCases(),
     .samples = 12000},
    // The points are where a square leaves the range that needs no scaling.
    {.formula = "Hypot",
     .real = Hypot,
     .points = {0x1p-52, 0x1p64, 0x1p-485, 0x1p512},
     .ranges = {{1e-45, 1e-37}, {1e-323, 1e-307}}},
    {.formula = "ReciprocalSqrt", .real = [](const Real& x) { return 1 / Sqrt(x); }},
};

}  // namespace
}  // namespace lanewise::accuracy
