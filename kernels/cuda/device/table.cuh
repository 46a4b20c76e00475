// The kernel's one argument: a table with a segment for each request in the launch. Both the host
// and the device compile this.
#pragma once

#include "kernels/math/traits.h"

namespace lanewise::cuda::device {

using math::int64;
using math::uint32;
using math::uint64;

inline constexpr int kBlockThreads = 256;
// With a transposed load, a block spans this many rows, and a warp 8 of them.
inline constexpr int kBlockRows = 64;

// The table is 64-bit words: these, then the segments.
inline constexpr int kSegmentCountWord = 0;
inline constexpr int kHeaderWords = 1;

// A segment is these, then the words that kernels/cuda/shape.h lays out for its pass.
inline constexpr int kFirstBlockWord = 0;
inline constexpr int kElementsWord = 1;
inline constexpr int kSegmentHeaderWords = 2;

// Where a load has the elements of a group of neighbours.
enum class Spacing : math::uint8 {
  kSame,      // They are all one element.
  kAdjacent,  // Side by side, and aligned as a whole.
  kEven,      // The last stride apart.
  kUneven,    // The group may span rows.
};

// The positions that a block reduces.
inline constexpr int kReductionGroup = 4096;

struct ReductionGeometry {
  static constexpr int kWords = 6;

  uint64 rows;
  uint64 columns;
  uint64 groups_in_row;
  uint64 log_group;
  struct {
    uint64 words[2];
  } identity;
};

// Division by a constant, as a multiplication (Granlund and Montgomery), for numbers below 2^31.
struct Divisor {
  static constexpr int kWords = 2;

  uint64 value;
  uint32 multiplier;
  uint32 shift;
};

// Of the kernel in lookup.cuh.
inline constexpr int kLookupEntries = 1 << 16;
inline constexpr int kLookupThreads = 1024;

// Where the table has the entries for two 16-bit elements; and the other way round. Low bits choose
// the bank of shared memory, and those of round numbers are all 0, so high bits are mixed in.
constexpr uint32 PlacesInTable(uint32 pair) {
  return pair ^ ((pair ^ pair >> 5) >> 5 & 0x003E'003E);
}

}  // namespace lanewise::cuda::device
