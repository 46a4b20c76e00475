#include <algorithm>

#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

using X = const Real&;

Real Clamped(X x, X low, X high) { return IsNan(x) ? x : Min(Max(x, low), high); }
Real Leaky(X x, X slope) { return x > 0 ? x : x * slope; }
Real HardSigmoid(X x) { return Clamped(x + 3, 0, 6) / 6; }

constexpr auto kThreshold = [](const auto& x, const auto& threshold, const auto& value) {
  return x <= threshold ? value : x;
};

const Rows kRows = {
    {.formula = "Relu",
     .real = [](X x) { return Clamped(x, 0, kInf); },
     .integer = [](Wide x) { return std::max<Wide>(x, 0); }},
    {.formula = "Relu6",
     .real = [](X x) { return Clamped(x, 0, 6); },
     .integer = [](Wide x) { return std::clamp<Wide>(x, 0, 6); },
     .points = {0, 6}},
    {.formula = "LeakyRelu", .real = Leaky},
    {.formula = "Prelu", .real = Leaky},
    {.formula = "Threshold", .real = kThreshold, .integer = kThreshold},
    {.formula = "HardSigmoid",
     .real = HardSigmoid,
     .bound = [](X x) { return x == 0 || Abs(x) >= 3 ? 0.5 : 2; },
     .points = {-3, 0, 3}},
    {.formula = "HardSwish",
     .real = [](X x) { return x <= -3 ? -0.0 : x * HardSigmoid(x); },
     .points = {-3, 0, 3}},
    {.formula = "HardShrink", .real = [](X x, X lambda) { return Abs(x) <= lambda ? 0 : x; }},
    {.formula = "SoftShrink",
     .real = [](X x, X lambda) { return Abs(x) <= lambda ? 0
                                        : x > 0          ? x - lambda
                                                         : x + lambda; },
     .faults = [](X /*x*/, X lambda) { return !(lambda >= 0); }},
};

}  // namespace
}  // namespace lanewise::accuracy
