// The lane type for any CPU: one lane, on the C library's exact functions.
#pragma once

#include <cmath>
#include <cstddef>

#include "kernels/math/one_lane.h"

namespace lanewise::cpu::portable {

struct Hardware {
  static auto Fma(auto a, auto b, auto c) { return std::fma(a, b, c); }
  static auto Sqrt(auto x) { return std::sqrt(x); }
  static auto ReciprocalOfModerate(auto x) { return 1 / x; }
  static auto Magnitude(auto x) { return std::fabs(x); }
  static auto Floor(auto x) { return std::floor(x); }
  static auto Ceil(auto x) { return std::ceil(x); }
  static auto Trunc(auto x) { return std::trunc(x); }
  static auto Rint(auto x) { return std::nearbyint(x); }
  static float Widen(math::uint16 bits) { return __builtin_bit_cast(_Float16, bits); }
  static math::uint16 Narrow(float x) {
    return __builtin_bit_cast(math::uint16, static_cast<_Float16>(x));
  }
};

// A pair's first and second member are in separate lanes already.
template <class T>
void Unzip(math::OneLane<T, Hardware>& /*a*/, math::OneLane<T, Hardware>& /*b*/) {}
template <class T>
void Zip(math::OneLane<T, Hardware>& /*a*/, math::OneLane<T, Hardware>& /*b*/) {}

template <size_t kBytes>
inline constexpr size_t kLoopWidth = 1;

template <size_t kBytes>
using LoopLanes = math::OneLane<math::uint8, Hardware>;

}  // namespace lanewise::cpu::portable
