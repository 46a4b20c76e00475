// Division and roots of operands that are far from the ends of the range. The results are the usual
// correctly rounded ones, but the GPU's lane type overloads these, and spares its test of the
// range.
#pragma once

#include "kernels/math/lanes.h"

namespace lanewise::math {

// a / b, where each is NaN or of a magnitude within 2^+-60 (2^+-500 in float64). `a` may also be
// +0, if b is positive; up to 2^100, if b is at least 1; and any finite number if b is 1.
template <FloatLanes V>
V QuotientOfModerate(V a, V b) {
  return a / b;
}

// Sqrt(x), where x is NaN or of a magnitude within 2^+-100 (2^+-900 in float64).
template <FloatLanes V>
V SqrtOfModerate(V x) {
  return Sqrt(x);
}

}  // namespace lanewise::math
