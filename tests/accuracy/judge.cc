#include "tests/accuracy/judge.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"

namespace lanewise::accuracy {
namespace {

// Enough for a sum of a float64 and a product of two to be exact.
constexpr int kAmplePrecision = 3300;

// The exponent of the last place of a finite `x`.
int64_t LastPlace(const Real& x, Format format) {
  if (x == 0) return format.min_exponent;
  return std::max<int64_t>(mpfr_get_exp(x.get()) - format.digits, format.min_exponent);
}

double Nearest(const Real& x, Format format) {
  if (!IsFinite(x)) return x.ToDouble();
  const int64_t place = LastPlace(x, format);
  const Real rounded = Ldexp(Rint(Ldexp(x, -place)), place);
  return (Abs(rounded) < Ldexp(1, format.max_exponent) ? rounded : rounded * kInf).ToDouble();
}

// Calls a function of the row on the sample's values.
template <class Argument, class Result>
Result Ask(const OfOperands<Argument, Result>& function, const Subject& subject,
           const Sample& sample) {
  std::vector<Argument> operands;
  operands.reserve(ops::kMaxOperands);
  for (size_t k = 0; k < subject.op.arity(); ++k) {
    const DType dtype = subject.OperandType(k);
    if constexpr (std::is_same_v<Argument, Wide>) {
      operands.push_back(DecodeInteger(sample[k][0], dtype));
    } else if constexpr (std::is_same_v<Argument, Real>) {
      operands.emplace_back(Decode(sample[k][0], dtype));
    } else {
      operands.push_back({Decode(sample[k][0], dtype), Decode(sample[k][1], dtype)});
    }
  }
  return function(subject.dtype, operands.data());
}

Verdict JudgeExact(const Element& got, uint64_t want) {
  return {.error = got[0] == want ? 0 : kInf, .want = {want}};
}

Verdict JudgeWith(int bits, const Subject& subject, const Sample& sample, const Element& got) {
  const Precision precision(bits);
  const Value want = PartsOf(subject.dtype) == 2 ? Ask(subject.row.complex, subject, sample)
                                                 : Ask(subject.row.real, subject, sample);
  return want.specified ? JudgeAgainst(subject, sample, got, want.z, 0) : Verdict{};
}

}  // namespace

double UlpError(double got, const Real& want, const Standard& standard) {
  const bool same_sign = std::signbit(got) == SignBit(want);
  if (std::isnan(got) || IsNan(want)) {
    return std::isnan(got) && IsNan(want) && (same_sign || !standard.checks_sign_of_nan) ? 0 : kInf;
  }
  const double nearest = Nearest(want, standard.format);
  if (std::isinf(nearest) && got == nearest) return 0;
  if (IsInf(want) || (standard.correctly_rounded && got != nearest)) return kInf;
  const bool scaled =
      IsFinite(standard.scale) && standard.scale > Abs(want) && !std::isinf(nearest);
  const bool sign_is_known = standard.checks_sign_of_zero && (want == 0 || !scaled);
  if (got == 0 && !same_sign && sign_is_known) return kInf;
  // An overflow that comes a little early is as wrong as the first value beyond the range.
  const Real value = std::isinf(got) ? CopySign(Ldexp(1, standard.format.max_exponent), got) : got;
  const int64_t place = LastPlace(scaled ? standard.scale : want, standard.format);
  return Ldexp(Abs(value - want), -place).ToDouble();
}

Real ScaleAt(const Subject& subject, const Sample& sample) {
  const Row& row = subject.row;
  if (PartsOf(subject.dtype) == 1) return row.scale ? Abs(Ask(row.scale, subject, sample)) : 0;
  return row.complex_scale ? Abs(Ask(row.complex_scale, subject, sample)) : 0;
}

double BoundAt(const Subject& subject, const Sample& sample) {
  if (subject.row.bound) return Ask(subject.row.bound, subject, sample).ToDouble();
  return RealOf(subject.dtype) == DType::kFloat64 ? subject.op.ulp_float64 : subject.op.ulp;
}

bool MustFault(const Subject& subject, const Sample& sample) {
  if (!IsInexact(subject.dtype)) return !Ask(subject.row.integer, subject, sample).has_value();
  return subject.row.faults && Ask(subject.row.faults, subject, sample);
}

Verdict Judge(const Subject& subject, const Sample& sample, const Element& got) {
  if (!IsInexact(subject.dtype)) {
    const Wide want = Ask(subject.row.integer, subject, sample).value();
    return JudgeExact(got, EncodeInteger(want, subject.ResultType()));
  }
  const Verdict verdict = JudgeWith(Precision::kUsual, subject, sample, got);
  return verdict.passes() ? verdict : JudgeWith(kAmplePrecision, subject, sample, got);
}

Verdict JudgeAgainst(const Subject& subject, const Sample& sample, const Element& got,
                     const Complex& want, double slack) {
  const DType dtype = subject.ResultType();
  if (!IsInexact(dtype)) return JudgeExact(got, Encode(want.re.ToDouble(), dtype));
  Verdict verdict{.bound = BoundAt(subject, sample) + slack};
  Standard standard{.format = Format(dtype),
                    .scale = ScaleAt(subject, sample),
                    .checks_sign_of_zero = subject.row.checks_sign_of_zero,
                    .checks_sign_of_nan = subject.op.moves_bits};
  standard.correctly_rounded = verdict.bound <= 0.5 && standard.scale == 0;
  if (PartsOf(dtype) == 2 && !standard.correctly_rounded) {
    standard.scale = Max(standard.scale, Modulus(want));
  }
  for (size_t part = 0; part < PartsOf(dtype); ++part) {
    const Real& value = part == 0 ? want.re : want.im;
    verdict.error = std::max(verdict.error, UlpError(Decode(got[part], dtype), value, standard));
    verdict.want[part] = Encode(value.ToDouble(), dtype);
  }
  return verdict;
}

void Tally::Add(const Subject& subject, const Sample& sample, const Element& got,
                const Verdict& verdict) {
  if (count++ == 0 || verdict.share() > worst_share) {
    worst_share = verdict.share();
    worst_error = verdict.error;
    worst_call = subject.Describe(sample);
  }
  if (verdict.passes()) return;
  const DType dtype = subject.ResultType();
  failures.push_back(absl::StrCat(subject.Describe(sample), " = ", Describe(got, dtype), ", not ",
                                  Describe(verdict.want, dtype), ": ", verdict.error, " ULP, over ",
                                  verdict.bound));
}

}  // namespace lanewise::accuracy
