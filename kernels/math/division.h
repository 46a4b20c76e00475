// Division to an integer, and remainders. On floats they are those of the exact quotient.
#pragma once

#include "kernels/math/divisor.h"
#include "kernels/math/exponent.h"
#include "kernels/math/values.h"

namespace lanewise::math {

template <class V>
struct Division {
  V quotient;
  V remainder;
};

// Rounds towards zero. The lowest integer over -1 wraps, and a divisor of 0 stands for 1.
template <IntegerLanes V>
Division<V> DivideTruncating(V a, V b) {
  V quotient;
  if constexpr (LimitsOf<V>::kSigned) {
    const auto negates = b == -1;
    quotient = Select(negates, -a, a / Select(negates | (b == 0), 1, b));
  } else {
    quotient = a / Max(b, 1);
  }
  return {quotient, a - quotient * b};
}

template <IntegerLanes V>
Division<V> DivideFlooring(V a, V b) {
  const auto [quotient, remainder] = DivideTruncating(a, b);
  const auto rounded_up = (remainder != 0) & ((remainder ^ b) < 0);
  return {Select(rounded_up, quotient - 1, quotient), Select(rounded_up, remainder + b, remainder)};
}

// The floor of whole + residual / b, rounded once, where b >= 0 and `whole` is the floor of that
// sum's nearest float. It is `whole` unless it is a step below: by 1, or among sparser floats by
// half their spacing, where the subtraction breaks the tie.
template <FloatLanes V>
V CorrectedFloor(V whole, V residual, V b) {
  const V step = Max(Binade(whole) * (LimitsOf<V>::kEpsilon / 2), 1);
  return Select(Fma(step - 1, b, residual) < 0, whole - step, whole);
}

// The floor of a / b, rounded once. The rounded quotient's floor is that, unless it overshoots.
template <FloatLanes V>
V FloorOfQuotient(V a, V b) {
  const V nearest = Floor(a / b);
  const V residual = XorSign(Fma(-nearest, b, a), b);
  if (!Any(residual < 0)) [[likely]]
    return nearest;
  return CorrectedFloor(nearest, residual, Magnitude(b));
}

// a mod b for a, b >= 0 and a quotient of at most 2^precision.
template <FloatLanes V>
V ModuloOfSmallQuotient(V a, V b) {
  const V residual = Fma(-Floor(a / b), b, a);
  return Select(a < b, a, Select(residual < 0, residual + b, residual));
}

// a mod b for a, b >= 0, exactly. Long division: each step takes off a multiple of b 2^k that is
// nearly a whole mantissa below a.
template <FloatLanes V>
V Modulo(V a, V b) {
  using L = LimitsOf<V>;
  constexpr int kMaxSteps = (2 * L::kBias + L::kFractionBits) / (L::kFractionBits - 1) + 1;
  const V reach = b * (2 / L::kEpsilon);
  if (Any(a > reach)) {
    const V step = Decompose(b).mantissa * (2 * L::kEpsilon);
    for (int i = 0; i < kMaxSteps && Any(a > reach); ++i) {
      a = Select(a > reach, ModuloOfSmallQuotient(a, Max(step * Binade(a), b)), a);
    }
  }
  return ModuloOfSmallQuotient(a, b);
}

template <Lanes V>
auto TruncatedQuotient(V a, V b) {
  if constexpr (FloatLanes<V>) {
    const V nearest = Trunc(a / b);
    const V residual = Fma(-nearest, b, a);
    // It has overshot if the signs differ. A product keeps its sign in an underflow, and adding 0
    // clears only that of an exact zero.
    if (!AnySignBit(Fma(residual, a, 0))) [[likely]]
      return nearest;
    return CopySign(CorrectedFloor(Magnitude(nearest), XorSign(residual, a), Magnitude(b)),
                    nearest);
  } else {
    return Checked{DivideTruncating(a, b).quotient, b == 0};
  }
}

template <Lanes V>
auto FlooredQuotient(V a, V b) {
  if constexpr (FloatLanes<V>) {
    return FloorOfQuotient(a, b);
  } else {
    return Checked{DivideFlooring(a, b).quotient, b == 0};
  }
}

// Has the sign of a.
template <Lanes V>
auto TruncatedRemainder(V a, V b) {
  if constexpr (FloatLanes<V>) {
    return CopySign(Modulo(Magnitude(a), Magnitude(b)), a);
  } else {
    return Checked{DivideTruncating(a, b).remainder, b == 0};
  }
}

// Has the sign of b.
template <Lanes V>
auto FlooredRemainder(V a, V b) {
  if constexpr (FloatLanes<V>) {
    const V rest = Modulo(Magnitude(a), Magnitude(b));
    return CopySign(Select(SignBit(XorSign(a, b)) & (rest > 0), Magnitude(b) - rest, rest), b);
  } else {
    return Checked{DivideFlooring(a, b).remainder, b == 0};
  }
}

// The same four, for many integers over one divisor.

template <IntegerLanes V>
auto TruncatedQuotient(V b) {
  return [b, divisor = Divisor<V>(b)](V a) { return Checked{divisor.Truncating(a), b == 0}; };
}

template <IntegerLanes V>
auto FlooredQuotient(V b) {
  return [b, divisor = Divisor<V>(b)](V a) { return Checked{divisor.Flooring(a), b == 0}; };
}

template <IntegerLanes V>
auto TruncatedRemainder(V b) {
  return
      [b, divisor = Divisor<V>(b)](V a) { return Checked{a - divisor.Truncating(a) * b, b == 0}; };
}

template <IntegerLanes V>
auto FlooredRemainder(V b) {
  return [b, divisor = Divisor<V>(b)](V a) { return Checked{a - divisor.Flooring(a) * b, b == 0}; };
}

}  // namespace lanewise::math
