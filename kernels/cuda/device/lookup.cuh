// Maps 16-bit elements through a table that has an entry for every bit pattern.
#pragma once

#include "kernels/cuda/device/table.cuh"

namespace lanewise::cuda::device {

// For one block on each multiprocessor, with room for the table in its shared memory.
inline void LookUp(const uint4* table, const uint4* in, uint4* out, uint64 count) {
  extern __shared__ uint4 shared[];
#pragma unroll
  for (int i = 0; i < kLookupEntries / 8; i += kLookupThreads) {
    shared[i + threadIdx.x] = table[i + threadIdx.x];
  }
  __syncthreads();
  const auto* entries = reinterpret_cast<const math::uint16*>(shared);
  const auto both = [&](uint32 pair) -> uint32 {
    return entries[pair & 0xFFFF] | entries[pair >> 16] << 16;
  };

  // A block reads its next pieces while it looks up and writes these.
  constexpr int kPieces = 4;
  const uint64 pieces = count / 8;
  const uint64 step = uint64{gridDim.x} * kPieces * kLookupThreads;
  uint4 next[kPieces];
  const auto read = [&](uint64 first) {
#pragma unroll
    for (int i = 0; i < kPieces; ++i) {
      if (first + i * kLookupThreads < pieces) next[i] = in[first + i * kLookupThreads];
    }
  };
  uint64 first = blockIdx.x * kPieces * kLookupThreads + threadIdx.x;
  for (read(first); first < pieces; first += step) {
    uint4 now[kPieces];
    memcpy(now, next, sizeof(now));
    read(first + step);
#pragma unroll
    for (int i = 0; i < kPieces; ++i) {
      if (first + i * kLookupThreads >= pieces) break;
      out[first + i * kLookupThreads] = {both(now[i].x), both(now[i].y), both(now[i].z),
                                         both(now[i].w)};
    }
  }
  if (const uint64 last = 8 * pieces + threadIdx.x; blockIdx.x == 0 && last < count) {
    reinterpret_cast<math::uint16*>(out)[last] =
        entries[reinterpret_cast<const math::uint16*>(in)[last]];
  }
}

}  // namespace lanewise::cuda::device
