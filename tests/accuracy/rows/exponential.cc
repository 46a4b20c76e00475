#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

// Where exp overflows, turns subnormal and vanishes in each precision, and where n first changes.
const std::vector<double> kExpPoints = {0,      88.7228, -87.3365, -103.972, 709.783,
                                        -708.4, -745.13, 0.34657,  -0.34657};
const std::vector<ops::Interval> kExpRanges = {{-1, 1}, {-105, 90}, {-750, 712}};
const std::vector<double> kLogPoints = {1, 0.75, 1.5, 0x1p-126, 0x1p-1022};
const std::vector<ops::Interval> kLogRanges = {{0.25, 4}, {1e-45, 1e-37}, {1e-323, 1e-307}};

Real LogAddExp(const Real& a, const Real& b) {
  if (IsNan(a) || IsNan(b)) return kNan;
  return Max(a, b) + Log1p(a == b ? Real(1) : Exp(-Abs(a - b)));
}

// For ops whose whole results must come out exact.
Real ExactIfWhole(const Real& result) { return IsInteger(result) ? 0.5 : 2; }

std::vector<std::vector<double>> PowersOf(double base, int count) {
  std::vector<std::vector<double>> powers = {{1}};
  while (std::ssize(powers) < count) powers.push_back({powers.back()[0] * base});
  return powers;
}

const Rows kRows = {
    {.formula = "Exp",
     .real = Exp,
     .points = kExpPoints,
     .ranges = kExpRanges,
     .tables = {Numpy("exp")}},
    {.formula = "Exp2",
     .real = Exp2,
     .points = {0, 0.5, 128, -126, -150, 1024, -1022, -1075},
     .ranges = {{-152, 130}, {-1080, 1030}},
     .tables = {Numpy("exp2")}},
    {.formula = "Expm1",
     .real = Expm1,
     .points = kExpPoints,
     .ranges = {{-1, 1}, {-70, 90}, {-750, 712}},
     .tables = {Numpy("expm1"), CPythonMath("expm1"), Boost("log1p_expm1_data", "x -> expm1")}},
    {.formula = "Sigmoid",
     .real = [](const Real& x) { return 1 / (1 + Exp(-x)); },
     .points = kExpPoints,
     .ranges = kExpRanges},
    {.formula = "Log",
     .real = Log,
     .points = kLogPoints,
     .ranges = kLogRanges,
     .tables = {Numpy("log")}},
    {.formula = "Log2",
     .real = Log2,
     .bound = [](const Real& x) { return ExactIfWhole(Log2(x)); },
     .points = kLogPoints,
     .ranges = kLogRanges,
     .cases = PowersOf(2, 128),
     .tables = {Numpy("log2"), CPythonMath("log2")}},
    {.formula = "Log10",
     .real = Log10,
     .bound = [](const Real& x) { return ExactIfWhole(Log10(x)); },
     .points = kLogPoints,
     .ranges = kLogRanges,
     .cases = PowersOf(10, 23),
     .tables = {Numpy("log10")}},
    {.formula = "Log1p",
     .real = Log1p,
     .points = {0, -1, -0.25, 0.5, 0x1p24, 0x1p53, 0x1.8p126, 0x1.8p127, 0x1.8p1023},
     .ranges = {{-1, 2}},
     .tables = {Numpy("log1p"), CPythonMath("log1p"), Boost("log1p_expm1_data", "x -> log1p")}},
    {.formula = "LogAddExp",
     .real = LogAddExp,
     .scale = [](const Real& a, const Real& b) { return Abs(Max(a, b)); },
     .checks_sign_of_zero = false,
     .points = {0, -0.693147},
     .ranges = kExpRanges,
     .cases = {{-0.37613427097766433, -0.39172076032998809}, {-1e-6, -14}, {0, -100}, {0, -740}}},
    {.formula = "XLogY",
     .real = [](const Real& x, const Real& y) { return x == 0 && !IsNan(y) ? 0 : x * Log(y); },
     .points = kLogPoints},
};

}  // namespace
}  // namespace lanewise::accuracy
