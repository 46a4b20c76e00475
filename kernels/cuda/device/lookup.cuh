// Maps 16-bit elements through a table that has an entry for every bit pattern.
#pragma once

#include "kernels/cuda/device/table.cuh"

namespace lanewise::cuda::device {

// A block's threads work in teams, so that one reads while another waits for its turn.
inline constexpr int kTeamThreads = 512;
inline constexpr int kTeams = kLookupThreads / kTeamThreads;

// A thread's part of a turn: some pieces of eight elements.
struct Pieces {
  static constexpr int kCount = 2;
  static constexpr int kInTurn = kCount * kTeamThreads;

  static uint64 At(uint64 turn, int i) {
    return turn * kInTurn + i * kTeamThreads + threadIdx.x % kTeamThreads;
  }

  void Read(const uint4* in, uint64 turn, uint64 end) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (At(turn, i) < end) pieces[i] = in[At(turn, i)];
    }
  }

  void Write(const math::uint16* entries, uint4* out, uint64 turn, uint64 end) const {
    const auto both = [&](uint32 pair) -> uint32 {
      return entries[pair & 0xFFFF] | entries[pair >> 16] << 16;
    };
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const uint4 piece = pieces[i];
      if (At(turn, i) >= end) return;
      out[At(turn, i)] = {both(piece.x), both(piece.y), both(piece.z), both(piece.w)};
    }
  }

  uint4 pieces[kCount];
};

// For one block on each multiprocessor, with room for the table in its shared memory. The table is
// followed by two counters, which start and end at 0. Teams draw their turns from the first: that
// keeps them close together in memory, and lets them end together. The second counts blocks that
// end.
inline void LookUp(uint4* table, const uint4* in, uint4* out, uint64 count) {
  extern __shared__ uint4 shared[];
  __shared__ uint32 drawn_by_teams[kTeams][2];
  const uint32 team = threadIdx.x / kTeamThreads;
  const bool leads = threadIdx.x % kTeamThreads == 0;
  uint32* drawn = drawn_by_teams[team];
  const uint64 end = count / 8;
  uint64 turn = blockIdx.x * kTeams + team;
  uint32* counters = &table[kLookupEntries / 8].x;
  const auto draw = [&] { return leads ? gridDim.x * kTeams + atomicAdd(counters, 1) : 0; };
  Pieces next;
  next.Read(in, turn, end);
  if (const uint32 first = draw(); leads) drawn[0] = first;
#pragma unroll
  for (int i = 0; i < kLookupEntries / 8; i += kLookupThreads) {
    shared[i + threadIdx.x] = table[i + threadIdx.x];
  }
  __syncthreads();
  const auto* entries = reinterpret_cast<const math::uint16*>(shared);
  // While one turn is written, the next is read and the one after that is drawn.
  for (int odd = 0; turn * Pieces::kInTurn < end; odd ^= 1) {
    const uint32 following = drawn[odd];
    const uint32 later = draw();
    const Pieces now = next;
    next.Read(in, following, end);
    now.Write(entries, out, turn, end);
    turn = following;
    if (leads) drawn[odd ^ 1] = later;
    asm volatile("bar.sync %0, %1;" : : "r"(team + 1), "n"(kTeamThreads) : "memory");
  }
  __syncthreads();
  if (threadIdx.x == 0 && atomicInc(counters + 1, gridDim.x - 1) == gridDim.x - 1) *counters = 0;
  if (const uint64 last = 8 * end + threadIdx.x; blockIdx.x == 0 && last < count) {
    reinterpret_cast<math::uint16*>(out)[last] =
        entries[reinterpret_cast<const math::uint16*>(in)[last]];
  }
}

}  // namespace lanewise::cuda::device
