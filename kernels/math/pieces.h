// Piecewise polynomials. In float64, reading a short one for each lane is quicker than a long one
// that serves all lanes.
#pragma once

#include "kernels/math/float.h"

namespace lanewise::math {

// The polynomial of piece `index` mod kPieces, at x. `table` has the coefficients in pairs, from
// the constant term up. Pieces lie side by side, so that a GPU's threads read different banks.
template <int kPairs, int kPieces, FloatLanes V>
V Piecewise(const Pair (&table)[kPairs][kPieces], UnsignedOf<V> index, V x) {
  V even;
  V odd;
  LookupPair(table[kPairs - 1], index, even, odd);
  V sum = Fma(odd, x, even);
#pragma GCC unroll 8
  for (int k = kPairs - 2; k >= 0; --k) {
    LookupPair(table[k], index, even, odd);
    sum = Horner(x, even, odd, sum);
  }
  return sum;
}

}  // namespace lanewise::math
