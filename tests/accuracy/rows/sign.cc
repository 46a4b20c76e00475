#include <algorithm>

#include "tests/accuracy/element.h"

namespace lanewise::accuracy {
namespace {

constexpr auto kItself = [](const auto& x) { return x; };

Real Neighbour(DType dtype, const Real& x, const Real& goal) {
  if (IsNan(x) || IsNan(goal)) return kNan;
  if (x == goal) return goal;
  // Just inside the gap to be crossed, the exponent gives the gap's width.
  const Format format(dtype);
  const Real from = IsInf(x) ? CopySign(Ldexp(1, format.max_exponent), x) : x;
  const Real direction = goal > x ? 1 : -1;
  if (from == 0) return Ldexp(direction, format.min_exponent);
  const Real inside = from + Ldexp(Abs(from) * direction, -60);
  const int64_t place = mpfr_get_exp(inside.get()) - format.digits;
  return CopySign(from + Ldexp(direction, std::max<int64_t>(place, format.min_exponent)), x);
}

const Rows kRows = {
    {.formula = "Identity", .real = kItself, .complex = kItself, .integer = kItself},
    {.formula = "Absolute",
     .real = [](const Real& x) { return CopySign(x, 1); },
     .integer = [](Wide x) { return x < 0 ? -x : x; }},
    {.formula = "Signum",
     .real = [](const Real& x) { return IsNan(x) ? kNan : (x > 0) - (x < 0); },
     .integer = [](Wide x) { return (x > 0) - (x < 0); }},
    {.formula = "HasSignBit", .real = SignBit, .integer = [](Wide x) { return x < 0; }},
    {.formula = "WithSignOf", .real = CopySign},
    {.formula = "NextAfter", .real = Neighbour},
};

}  // namespace
}  // namespace lanewise::accuracy
