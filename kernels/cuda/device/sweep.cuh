// Which segment a thread belongs to, and which of its elements the thread computes.
#pragma once

#include "kernels/cuda/device/table.cuh"

namespace lanewise::cuda::device {

template <int kWords>
struct Table {
  uint64 words[kWords];
};

// The segment that holds this block, by bisection.
template <int kSegmentWords>
const uint64* FindSegment(const uint64* table) {
  const uint64* segment = table + kHeaderWords;
  for (auto count = static_cast<uint32>(table[kSegmentCountWord]); count > 1;) {
    const uint32 half = count / 2;
    const uint64* middle = segment + half * kSegmentWords;
    if (static_cast<uint32>(middle[kFirstBlockWord]) <= blockIdx.x) segment = middle;
    count -= half;
  }
  return segment;
}

inline uint32 Quotient(uint32 n, const Divisor& divisor) {
  return (__umulhi(n, divisor.multiplier) + n) >> divisor.shift;
}
inline uint64 Quotient(uint64 n, const Divisor& divisor) { return n / divisor.value; }

// A thread's elements: kGroups groups of kVector neighbours, as far as they come before `end`.
// `Index` is uint32 if every index and offset is below 2^31.
template <class Index, int kVectorSize, int kGroupCount, bool kTransposed>
struct Share {
  static constexpr int kVector = kVectorSize;
  static constexpr int kGroups = kGroupCount;
  static constexpr int kCount = kVector * kGroups;
  static constexpr int kRowThreads = kTransposed ? kBlockThreads / kBlockRows : kBlockThreads;
  static constexpr int kGroupStep = kRowThreads * kVector;

  Share() = default;
  explicit Share(const uint64* segment) : end(segment[kElementsWord]) {
    first = Block(segment) * (kGroupStep * kGroups) + threadIdx.x * kVector;
  }

  // The elements are rows of `pitch`, a multiple of kVector, of which there are `rows`.
  Share(const uint64* segment, Index pitch, Index rows) {
    const Index row_blocks = (rows + kBlockRows - 1) / kBlockRows;
    const Index row = Block(segment) % row_blocks * kBlockRows + threadIdx.x / kRowThreads;
    const Index column =
        Block(segment) / row_blocks * (kGroupStep * kGroups) + threadIdx.x % kRowThreads * kVector;
    first = row * pitch + column;
    end = row < rows ? (row + 1) * pitch : 0;
  }

  static Share Between(Index first, Index end) {
    Share share;
    share.first = first;
    share.end = end;
    return share;
  }

  static Index Block(const uint64* segment) {
    return blockIdx.x - static_cast<uint32>(segment[kFirstBlockWord]);
  }

  bool IsEmpty() const { return first >= end; }
  bool IsFull() const { return At(kCount - 1) < end; }
  bool Has(int element) const { return At(element) < end; }
  static int Distance(int element) { return element / kVector * kGroupStep + element % kVector; }
  Index At(int element) const { return first + Distance(element); }
  // Elements past the end repeat the first, so that they raise no fault of their own.
  Index Clamped(int element) const { return Has(element) ? At(element) : first; }

  Index first;
  Index end;
};

// The offset in a strided view of the element at a row-major index. `sizes` are the Divisors of all
// dimensions but the first.
template <int kRank, class Index>
auto OffsetOf(Index index, const uint64* sizes, const uint64* strides) {
  Index offset = 0;
#pragma unroll
  for (int i = kRank - 1; i > 0; --i) {
    const Divisor& size = reinterpret_cast<const Divisor*>(sizes)[i - 1];
    const Index outer = Quotient(index, size);
    offset += (index - outer * static_cast<Index>(size.value)) * static_cast<Index>(strides[i]);
    index = outer;
  }
  return static_cast<math::SignedOfSize<sizeof(Index)>>(offset +
                                                        index * static_cast<Index>(strides[0]));
}

}  // namespace lanewise::cuda::device
