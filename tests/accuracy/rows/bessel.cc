// The rows of all Bessel functions, and of Ai, which is one of order 1/3.
#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

// From here the asymptotic series reach 80 bits.
constexpr double kLarge = 32;
// Below it, power series cancel by up to exp(2 kLarge).
constexpr int kSeriesBits = 200;
constexpr double kAiryLimit = 0x1p32;

// The terms of sqrt(2 z / pi) exp(z) K(order, z) for a large |z| (DLMF 10.40.2), with the odd and
// the even powers apart. With `sign` -1, every second of each is negated: the P and Q of J and Y.
struct HankelSums {
  HankelSums(const Real& order, const Real& z, int sign) {
    Real term = 1;
    for (int k = 1; Abs(term) > 0x1p-80; ++k) {
      (k % 2 == 1 ? even : odd) += term;
      term *= (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * z);
      if (k % 2 == 0) term *= sign;
    }
  }

  Real even;
  Real odd;
};

Real HankelSum(const Real& order, const Real& z) {
  const HankelSums sums(order, z, 1);
  return sums.even + sums.odd;
}

// The power series of I(order, x), and the same with each term times the mean of digamma(k + 1) and
// digamma(k + order + 1) (DLMF 10.31.1). For order 0 or 1, and x >= 0.
struct PowerSeries {
  PowerSeries(int order, const Real& x) {
    const Precision precision(kSeriesBits);
    Real term = order == 0 ? Real(1) : x / 2;
    Real weight = 0.5 * order - Call(mpfr_const_euler);
    for (int k = 1; term > Ldexp(plain, -kSeriesBits); ++k) {
      plain += term;
      weighted += term * weight;
      term *= x * x / (4 * k * (k + order));
      weight += Real(2 * k + order) / (2 * k * (k + order));
    }
  }

  Real plain;
  Real weighted;
};

template <int kOrder>
Real ScaledI(const Real& x) {
  if (IsNan(x)) return x;
  const Real a = Abs(x);
  const Precision precision(kSeriesBits);
  const Real value = a > kLarge ? HankelSum(kOrder, -a) / Sqrt(2 * Pi() * a)
                                : PowerSeries(kOrder, a).plain * Exp(-a);
  return kOrder == 0 ? value : CopySign(value, x);
}

template <int kOrder>
Real I(const Real& x) {
  return IsInf(x) ? (kOrder == 0 ? Abs(x) : x) : ScaledI<kOrder>(x) * Exp(Abs(x));
}

template <int kOrder>
Real ScaledK(const Real& x) {
  if (!(x > 0)) return x == 0 ? kInf : kNan;
  if (x > kLarge) return HankelSum(kOrder, x) * Sqrt(Pi() / (2 * x));
  const Precision precision(kSeriesBits);
  const PowerSeries series(kOrder, x);
  const Real terms = series.weighted - Log(x / 2) * series.plain;
  return (kOrder == 0 ? terms : 1 / x - terms) * Exp(x);
}

template <int kOrder>
Real K(const Real& x) {
  return ScaledK<kOrder>(x) * Exp(-x);
}

Real J0(const Real& x) { return Call(mpfr_j0, x); }
Real J1(const Real& x) { return IsInf(x) ? 1 / x : Call(mpfr_j1, x); }
Real Y0(const Real& x) { return Call(mpfr_y0, x); }
Real Y1(const Real& x) { return Call(mpfr_y1, x); }
Real SphericalJ0(const Real& x) { return x == 0 ? 1 : (IsInf(x) ? 0 : Sin(x) / x); }

Real Envelope(const Real& x) { return Sqrt(2 / (Pi() * Abs(x))); }
Real ScaleOfJ(const Real& x) { return Abs(x) > 1 ? Envelope(x) : 0; }
Real ScaleOfY(const Real& x) { return x > 0.5 ? Envelope(x) : 0; }
Real AiryEnvelope(const Real& x) { return 1 / Sqrt(Pi() * Sqrt(Abs(x))); }

// MPFR's own takes minutes far from 0 (DLMF 9.7.5, 9.7.9).
Real AiryAi(const Real& x) {
  if (IsInf(x)) return 0;
  if (x < -kAiryLimit) return kNan;
  const Real zeta = 2 * Abs(x) * Sqrt(Abs(x)) / 3;
  if (!(zeta > kLarge)) return Call(mpfr_ai, x);
  const Real third = Real(1) / 3;
  if (x > 0) return AiryEnvelope(x) / 2 * Exp(-zeta) * HankelSum(third, zeta);
  const HankelSums sums(third, zeta, -1);
  const Real angle = zeta + Pi() / 4;
  return AiryEnvelope(x) * (sums.even * Sin(angle) + sums.odd * Cos(angle));
}

Row RowOfI(std::string_view formula, Real (*real)(const Real&), std::string_view filter) {
  return {.formula = formula,
          .real = real,
          // The last two are about where it overflows.
          .points = {0, 3, -3, 91.9008, 713.9869},
          .ranges = {{0, 8}, {0, 93}, {0, 715}},
          .cases = {{90}, {713}},
          .samples = 3000,
          .tables = {Boost("bessel_i_int_data", "x -> bessel_i", filter)}};
}

Row RowOfK(std::string_view formula, Real (*real)(const Real&), std::string_view filter) {
  return {.formula = formula,
          .real = real,
          // Where 1 / x overflows, and where the result becomes subnormal and then 0.
          .points = {0, 1, 0x1p-128, 0x1p-1024, 85.3, 101.9, 705.3, 742.1},
          .ranges = {{0, 1}, {1, 4}, {0, 105}, {0, 750}},
          .samples = 3000,
          .tables = {Boost("bessel_k_int_data", "x -> bessel_k", filter)}};
}

Row RowOfScaled(std::string_view formula, Real (*real)(const Real&)) {
  return {.formula = formula,
          .real = real,
          .points = {0, 1, 3, 0x1p14, 0x1p30},
          .ranges = {{0, 1}, {0, 4}, {1, 1e10}},
          .samples = 3000};
}

Row RowOfWave(std::string_view formula, Real (*real)(const Real&), Real (*scale)(const Real&),
              Table table) {
  return {.formula = formula,
          .real = real,
          .scale = scale,
          // Where the methods and the reductions of the angle switch.
          .points = {0, 0.5, 1, 2, 0x1p18, 0x1p40},
          .ranges = {{0, 2}, {2, 6}, {1, 1e13}},
          .samples = 2000,
          .tables = {table}};
}

const Rows kRows = {
    RowOfI("I0", I<0>, "n=0"),
    RowOfI("I1", I<1>, "n=1"),
    RowOfK("K0", K<0>, "n=0"),
    RowOfK("K1", K<1>, "n=1"),
    RowOfScaled("I0e", ScaledI<0>),
    RowOfScaled("I1e", ScaledI<1>),
    RowOfScaled("K0e", ScaledK<0>),
    RowOfScaled("K1e", ScaledK<1>),
    RowOfWave("J0", J0, ScaleOfJ, Boost("bessel_j_int_data", "x -> bessel_j", "n=0")),
    RowOfWave("J1", J1, ScaleOfJ, Boost("bessel_j_int_data", "x -> bessel_j", "n=1")),
    RowOfWave("Y0", Y0, ScaleOfY, Boost("bessel_y01_data", "x -> bessel_y", "n=0")),
    RowOfWave("Y1", Y1, ScaleOfY, Boost("bessel_y01_data", "x -> bessel_y", "n=1")),
    {.formula = "SphericalJ0",
     .real = SphericalJ0,
     // Among these, floats that lie unusually near to multiples of pi.
     .points = {0, 1.5707963267948966, 3.141592653589793, 91.106186954104, 505.79641723632812,
                642615.9188844458, 0x1p18, 0x1p40},
     .ranges = {{0, 4}, {1, 1e13}}},
    {.formula = "AiryAi",
     .real = AiryAi,
     .scale = [](const Real& x) { return x < -1 ? AiryEnvelope(x) : 0; },
     // Where the methods switch, and where the result becomes subnormal and then 0.
     .points = {0, 1, -1, -2, -0x1p12, -kAiryLimit, 25.3, 28.5, 103.9, 107.5},
     .ranges = {{-4, 3}, {0, 30}, {0, 110}, {-1e4, -1}, {-kAiryLimit, -1}},
     .samples = 3000},
};

}  // namespace
}  // namespace lanewise::accuracy
