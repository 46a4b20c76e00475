// Overloads of functions of kernels/math, which AVX-512 does in fewer instructions. Formulas find
// them by their arguments' namespace.
#pragma once

#include "kernels/cpu/loops/simd_lanes.h"
#include "kernels/math/scaled.h"

namespace lanewise::cpu::LANEWISE_TARGET {

template <class T, int N>
concept FullRegisters = math::FloatScalar<T> && N * sizeof(T) >= kRegisterBytes;

template <class T, int N>
Simd<T, N> CopySign(Simd<T, N> magnitude, Simd<T, N> sign) {
  return Map<Simd<T, N>>([](auto, auto a, auto b) { return hn::CopySign(a, b); }, magnitude, sign);
}

template <class T, int N>
Simd<T, N> Rounded(math::Scaled<Simd<T, N>> x) {
  return Map<Simd<T, N>>([](auto, auto a, auto b) { return hn::MulByFloorPow2(a, b); }, x.mantissa,
                         x.exponent);
}

// Highway has no call for the instructions of these two.

template <class T, int N>
  requires FullRegisters<T, N>
Simd<T, N> Canonical(Simd<T, N> x) {
  const auto replace_nans = [](auto, auto nan, auto a) {
    // A digit for each class of `a`: 1 keeps it. The last two are the NaNs'.
    const __m512i choices = _mm512_set1_epi32(0x11111100);
    if constexpr (sizeof(T) == 4) {
      return decltype(a){_mm512_fixupimm_ps(nan.raw, a.raw, choices, 0)};
    } else {
      return decltype(a){_mm512_fixupimm_pd(nan.raw, a.raw, choices, 0)};
    }
  };
  return Map<Simd<T, N>>(replace_nans, math::Nan<Simd<T, N>>(), x);
}

template <class T, int N>
  requires FullRegisters<T, N>
math::Scaled<Simd<T, N>> SplitForLog(Simd<T, N> x, math::ScalarOf<Simd<T, N>> low) {
  const auto mantissa_of = [](auto, auto a) {
    // It is 1 for both zeros, and NaN below them.
    constexpr auto kSigns =
        static_cast<_MM_MANTISSA_SIGN_ENUM>(_MM_MANT_SIGN_zero | _MM_MANT_SIGN_nan);
    if constexpr (sizeof(T) == 4) {
      return decltype(a){_mm512_getmant_ps(a.raw, _MM_MANT_NORM_1_2, kSigns)};
    } else {
      return decltype(a){_mm512_getmant_pd(a.raw, _MM_MANT_NORM_1_2, kSigns)};
    }
  };
  const auto mantissa = Map<Simd<T, N>>(mantissa_of, x);
  const auto exponent = Map<Simd<T, N>>([](auto, auto a) { return hn::GetExponent(a); }, x);
  const auto halved = mantissa >= 2 * low;
  return {math::Select(halved, 0.5 * mantissa, mantissa),
          math::Select(halved, exponent + 1, exponent)};
}

}  // namespace lanewise::cpu::LANEWISE_TARGET
