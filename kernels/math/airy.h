// The Airy function Ai: a polynomial near 0. Beyond, in zeta = 2/3 |x|^1.5, it falls like
// exp(-zeta) for x > 0, and oscillates like sin(zeta + pi / 4) for x < 0 (DLMF 9.7, 9.8).
#pragma once

#include "kernels/math/bessel_forms.h"
#include "kernels/math/exp.h"
#include "kernels/math/fitted/airy.h"
#include "kernels/math/moderate.h"
#include "kernels/math/shortcut.h"
#include "kernels/math/wave.h"

namespace lanewise::math {

// Up to this |x|, two words of float64 give zeta to 2^-56. Beyond, the phase would lose digits.
inline constexpr double kAiryLimit = 0x1p32;
// Up to this |x|, two words of float32 give it to 2^-27.
inline constexpr double kAiryFloatLimit = 0x1p12;
// Beyond this x, Ai rounds to 0 in either precision.
inline constexpr double kAiryVanishes = 128;

// The powers of t = |x| in [1, kAiryLimit] that both sides need.
template <FloatLanes V>
struct AiryArgument {
  explicit AiryArgument(V t) {
    root.hi = SqrtOfModerate(t);
    inverse_root = ReciprocalOfModerate(root.hi);
    root.lo = Fma(-root.hi, root.hi, t) * (0.5 * inverse_root);
    zeta = DoubleWord<V>{fitted::kTwoThirds<V>, fitted::kTwoThirdsLo<V>} * t * root;
  }

  // t^-1.5.
  V Decline() const { return inverse_root * inverse_root * inverse_root; }

  // The root of sqrt(t) (pi + excess), for a small excess.
  V Divisor(V excess) const {
    const V rest = Fma(root.hi, excess + fitted::kPiLo<V>, root.lo * fitted::kPi<V>);
    return SqrtOfModerate(Fma(root.hi, fitted::kPi<V>, rest));
  }

  // sin(zeta + phase + pi / 4).
  V Wave(V phase) const { return ModerateWave(zeta.hi, zeta.lo + phase, V(0.25)); }

  DoubleWord<V> root;
  V inverse_root;
  DoubleWord<V> zeta;
};

// Ai(t). It may underflow only in the last step.
template <FloatLanes V>
V FallingAiry(const AiryArgument<V>& t) {
  const V v = t.Decline();
  const V excess =
      v * RoughQuotient(fitted::AiryDecayNumerator(v), fitted::AiryDecayDenominator(v));
  const auto [mantissa, exponent] = ExpScaled(-t.zeta);
  return Rounded(Scaled<V>{QuotientOfModerate(mantissa, t.Divisor(excess)), exponent - 1});
}

// Ai(x) for x <= kAirySeriesFrom, given the powers of -x.
template <FloatLanes V>
V OscillatingAiry(V x, const AiryArgument<V>& t) {
  const V v = t.Decline();
  const V z = v * v;
  const V excess =
      z * RoughQuotient(fitted::AiryModulusNumerator(z), fitted::AiryModulusDenominator(z));
  const V bend = RoughQuotient(fitted::AiryPhaseNumerator(z), fitted::AiryPhaseDenominator(z));
  const V phase = v * Fma(z, bend, -5.0 / 48);
  V wave = t.Wave(phase);
  if (Any(x < -kAiryFloatLimit)) [[unlikely]] {
    if constexpr (!kIsDouble<V>) {
      const AiryArgument wide(Cast<double>(-x));
      wave = Select(x < -kAiryFloatLimit, Cast<float>(wide.Wave(Cast<double>(phase))), wave);
    }
    wave = Select(x < -kAiryLimit, Select(IsInf(x), 0, Nan<V>()), wave);
  }
  return wave / t.Divisor(excess);
}

template <FloatLanes V>
V AiryAi(V x) {
  const auto far = [&] {
    if (AllOfSeveral<V>(x > kAiryVanishes)) return V(0);
    const AiryArgument<V> t(Min(kAiryLimit, Magnitude(x)));
    return Piecewise(x < 0, [&] { return OscillatingAiry(x, t); }, [&] { return FallingAiry(t); });
  };
  const auto is_near = (x > fitted::kAirySeriesFrom<V>)&(x < fitted::kAirySeriesBelow<V>);
  return Piecewise(is_near, [&] { return fitted::AirySeries(x); }, far);
}

}  // namespace lanewise::math
