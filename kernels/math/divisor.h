// Divides many integers by one, with a multiplication and shifts (Granlund and Montgomery, 1994).
#pragma once

#include "kernels/math/lanes.h"

namespace lanewise::math {

// The count of bits up to the highest that is set.
template <IntegerScalar T>
int BitWidth(T x) {
  int width = 0;
  for (int step = Limits<T>::kBits / 2; step > 0; step /= 2) {
    if (x >> step != 0) {
      x >>= step;
      width += step;
    }
  }
  return width + static_cast<int>(x);
}

// For unsigned integers, and a divisor other than 0.
template <IntegerLanes U>
class UnsignedDivisor {
 public:
  explicit UnsignedDivisor(ScalarOf<U> divisor) {
    using Wide = ProductOf<ScalarOf<U>>;
    const int width = BitWidth<ScalarOf<U>>(divisor - 1);
    // 2^(kBits + width) / divisor, rounded up, has one more bit than the lanes, which is left out.
    const Wide excess = (Wide{1} << width) - divisor;
    multiplier_ = static_cast<ScalarOf<U>>((excess << LimitsOf<U>::kBits) / divisor + 1);
    first_shift_ = width > 0 ? 1 : 0;
    second_shift_ = width - first_shift_;
  }

  U Divide(U n) const {
    const U high = MultiplyHigh(n, multiplier_);
    // (n + high) >> width, without overflow.
    return (high + ((n - high) >> first_shift_)) >> second_shift_;
  }

 private:
  U multiplier_;
  int first_shift_;
  int second_shift_;
};

// A single narrow lane widens for free, and a multiplier of twice its width needs no shifts: it
// falls short of the reciprocal by less than the added 1 makes up for.
template <IntegerLanes U>
  requires(sizeof(U) <= 2)
class UnsignedDivisor<U> {
 public:
  explicit UnsignedDivisor(ScalarOf<U> divisor) : multiplier_(Limits<uint32>::kMax / divisor) {}

  U Divide(U n) const { return Cast<ScalarOf<U>>(MultiplyHigh(Cast<uint32>(n) + 1, multiplier_)); }

 private:
  Rebind<uint32, U> multiplier_;
};

// The lowest integer over -1 wraps.
template <IntegerLanes V>
class Divisor {
 public:
  // `divisor` is the same in every lane. 0 stands for 1.
  explicit Divisor(V divisor)
      : sign_(Select(divisor < 0, V(-1), 0)),
        magnitude_(Uniform(Max(BitCast<Bits>((divisor ^ sign_) - sign_), 1))) {}

  V Truncating(V a) const {
    if constexpr (!LimitsOf<V>::kSigned) return OfMagnitudes(a);
    const V quotient = OfMagnitudes(Max(a, -a));
    return Select((a ^ sign_) < 0, -quotient, quotient);
  }

  // With n = a, or -a for a negative divisor, the floor for a negative n is ~(~n / |divisor|).
  V Flooring(V a) const {
    if constexpr (!LimitsOf<V>::kSigned) return OfMagnitudes(a);
    const V flips = Select(a < -sign_, V(-1), 0);
    return OfMagnitudes((a + sign_) ^ flips) ^ flips ^ sign_;
  }

 private:
  using Bits = ScalarOf<UnsignedOf<V>>;

  // Takes the bits of `n` as unsigned.
  V OfMagnitudes(V n) const { return BitCast<ScalarOf<V>>(magnitude_.Divide(BitCast<Bits>(n))); }

  V sign_;  // -1 for a negative divisor, else 0.
  UnsignedDivisor<UnsignedOf<V>> magnitude_;
};

}  // namespace lanewise::math
