// The lane type on the GPU: one value a thread. kernels/math/lanes.h has its contract.
#pragma once

#include "kernels/math/one_lane.h"

namespace lanewise::cuda::device {

struct Hardware {
  static float Fma(float a, float b, float c) { return fmaf(a, b, c); }
  static double Fma(double a, double b, double c) { return fma(a, b, c); }
  static float Sqrt(float x) { return sqrtf(x); }
  static double Sqrt(double x) { return sqrt(x); }
  static float Magnitude(float x) { return fabsf(x); }
  static double Magnitude(double x) { return fabs(x); }
  static float Floor(float x) { return floorf(x); }
  static double Floor(double x) { return floor(x); }
  static float Ceil(float x) { return ceilf(x); }
  static double Ceil(double x) { return ceil(x); }
  static float Trunc(float x) { return truncf(x); }
  static double Trunc(double x) { return trunc(x); }
  static float Rint(float x) { return rintf(x); }
  static double Rint(double x) { return rint(x); }

  // The steps that the compiler emits for a correctly rounded 1 / x once it has tested the range.
  static float ReciprocalOfModerate(float x) {
    float estimate;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return fmaf(estimate, fmaf(-x, estimate, 1), estimate);
  }
  static double ReciprocalOfModerate(double x) { return 1 / x; }

  static float Widen(math::uint16 bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
  }
  static math::uint16 Narrow(float x) {
    math::uint16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
  }
};

template <class T>
using Lane = math::OneLane<T, Hardware>;

// Overloads of kernels/math/moderate.h: the compiler's own steps after its test of the range.
inline Lane<float> QuotientOfModerate(Lane<float> a, Lane<float> b) {
  const Lane<float> inverse = ReciprocalOfModerate(b);
  const Lane<float> estimate = a * inverse;
  return Fma(inverse, Fma(-b, estimate, a), estimate);
}

inline Lane<float> SqrtOfModerate(Lane<float> x) {
  Lane<float> inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse.value) : "f"(x.value));
  const Lane<float> estimate = x * inverse;
  return Fma(Fma(-estimate, estimate, x), 0.5 * inverse, estimate);
}

#if __CUDA_ARCH__ >= 800
// Overloads that of kernels/math/convert.h, but leaves NaN to CanonicalOfNarrowed.
inline Lane<math::uint16> ToBFloat16Bits(Lane<float> x) {
  math::uint16 bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x.value));
  return bits;
}
#endif

}  // namespace lanewise::cuda::device

#if __CUDA_ARCH__ >= 800
namespace lanewise::math {

// One instruction does what the formula does: NaN wins, and -0 is below +0.
inline cuda::device::Lane<float> Minimum(cuda::device::Lane<float> a, cuda::device::Lane<float> b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a.value) : "f"(b.value));
  return a;
}

}  // namespace lanewise::math
#endif
