// Formulas that put given values in the place of some elements.
#pragma once

#include "kernels/math/choice.h"
#include "kernels/math/shortcut.h"

namespace lanewise::math {

template <class Value, IntegerLanes Condition>
Value MaskedFill(Value x, Condition mask, Value value) {
  return Where(mask, value, x);
}

template <FloatLanes V>
V ReplaceNonFinite(V x, V nan, V positive, V negative) {
  if (AllOfSeveral<V>(IsFinite(x))) return x;
  return Select(IsFinite(x), x, Select(IsNan(x), nan, Select(x > 0, positive, negative)));
}

template <class V>
Complex<V> ReplaceNonFinite(Complex<V> z, Complex<V> nan, Complex<V> positive,
                            Complex<V> negative) {
  if (AllOfSeveral<V>(IsFinite(z.re + z.im))) return z;
  return {ReplaceNonFinite(z.re, nan.re, positive.re, negative.re),
          ReplaceNonFinite(z.im, nan.re, positive.re, negative.re)};
}

template <Lanes V>
V Heaviside(V x, V at_zero) {
  if constexpr (FloatLanes<V>) {
    return Select(x == 0, at_zero, Select(x < 0, 0, Select(x > 0, 1, x)));
  } else {
    return Select(x == 0, at_zero, Max(Min(x, 1), 0));
  }
}

}  // namespace lanewise::math
