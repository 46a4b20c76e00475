#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

Real Entr(const Real& x) {
  if (x == 0) return 0;
  return x < 0 ? -kInf : -x * Log(x);
}

const Rows kRows = {
    {.formula = "Entr", .real = Entr, .points = {0, 0.75, 1, 1.5, 4.03e36, 2.556e305}},
    {.formula = "XLog1pY",
     .real = [](const Real& x, const Real& y) { return x == 0 && !IsNan(y) ? 0 : x * Log1p(y); },
     .points = {0, -1, -0.25, 0.5},
     .tables = {Boost("log1p_expm1_data", "1 x -> log1p")}},
};

}  // namespace
}  // namespace lanewise::accuracy
