// The few type traits that formulas need. NVRTC has no standard library to take them from.
#pragma once

namespace lanewise::math {

// NOLINTBEGIN(google-runtime-int): these define the sized types.
using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned int;
using uint64 = unsigned long;
// NOLINTEND(google-runtime-int)
static_assert(sizeof(int64) == 8);

template <class A, class B>
inline constexpr bool kIsSame = false;
template <class A>
inline constexpr bool kIsSame<A, A> = true;

template <bool kFirst, class A, class B>
struct Choice {
  using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
  using Type = B;
};
template <bool kFirst, class A, class B>
using Conditional = typename Choice<kFirst, A, B>::Type;

template <int kBytes>
using SignedOfSize =
    Conditional<kBytes == 1, int8,
                Conditional<kBytes == 2, int16, Conditional<kBytes == 4, int32, int64>>>;
template <int kBytes>
using UnsignedOfSize =
    Conditional<kBytes == 1, uint8,
                Conditional<kBytes == 2, uint16, Conditional<kBytes == 4, uint32, uint64>>>;

// Holds the product of two unsigned T. NVRTC can name 128 bits, but not compute with them.
template <class T>
using ProductOf =
    Conditional<sizeof(T) == 8, unsigned __int128, Conditional<sizeof(T) == 4, uint64, uint32>>;

template <class T>
concept FloatScalar = kIsSame<T, float> || kIsSame<T, double>;
template <class T>
concept IntegerScalar =
    kIsSame<T, SignedOfSize<sizeof(T)>> || kIsSame<T, UnsignedOfSize<sizeof(T)>>;

// Whether a constant of type S may stand for lanes of T.
template <class S, class T>
concept ConstantFor = IntegerScalar<S> || (FloatScalar<S> && FloatScalar<T>);

template <class T>
struct Limits {
  static constexpr int kBits = 8 * sizeof(T);
  static constexpr bool kSigned = static_cast<T>(-1) < static_cast<T>(1);
  static constexpr T kMax = static_cast<T>(~uint64{0} >> (64 - kBits + (kSigned ? 1 : 0)));
  static constexpr T kLowest = static_cast<T>(~kMax);
};

template <>
struct Limits<float> {
  static constexpr int kBits = 32;
  static constexpr bool kSigned = true;
  static constexpr int kFractionBits = 23;
  static constexpr int kBias = 127;
  static constexpr float kEpsilon = 0x1p-23F;
  static constexpr float kMinNormal = 0x1p-126F;
  static constexpr float kMax = 0x1.fffffep127F;
  static constexpr uint32 kSignBit = 0x80000000U;
  static constexpr uint32 kInfinityBits = 0x7F800000U;
  static constexpr uint32 kNanBits = 0x7FC00000U;
};

template <>
struct Limits<double> {
  static constexpr int kBits = 64;
  static constexpr bool kSigned = true;
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
  static constexpr double kEpsilon = 0x1p-52;
  static constexpr double kMinNormal = 0x1p-1022;
  static constexpr double kMax = 0x1.fffffffffffffp1023;
  static constexpr uint64 kSignBit = 0x8000000000000000UL;
  static constexpr uint64 kInfinityBits = 0x7FF0000000000000UL;
  static constexpr uint64 kNanBits = 0x7FF8000000000000UL;
};

}  // namespace lanewise::math
