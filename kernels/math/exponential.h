// The family of exponentials and logarithms, and the ops of two operands that are made of them.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/log.h"
#include "kernels/math/log_sum.h"

namespace lanewise::math {

template <FloatLanes V>
V XLogY(V x, V y) {
  return Select((x == 0) & !IsNan(y), 0, x * Log(y));
}

}  // namespace lanewise::math
