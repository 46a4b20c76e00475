// A test that lets a vector skip a formula where all its lanes have a trivial result.
#pragma once

#include "kernels/math/lanes.h"

namespace lanewise::math {

// Whether the mask is set in all of several lanes. A GPU's thread has one lane, and waits for its
// warp anyway, so it is spared the branch. The shortcut must give what the formula gives.
template <Lanes V>
bool AllOfSeveral(MaskOf<V> mask) {
  return sizeof(V) > sizeof(ScalarOf<V>) && !Any(!mask);
}

}  // namespace lanewise::math
