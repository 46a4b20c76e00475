// Maps 16-bit elements through a table that has an entry for every bit pattern.
#pragma once

#include "kernels/cuda/device/table.cuh"

namespace lanewise::cuda::device {

// A block's threads work in teams, so that one reads while another waits for its turn.
inline constexpr int kTeamThreads = 256;
inline constexpr int kTeams = kLookupThreads / kTeamThreads;
inline constexpr int kTablePieces = kLookupEntries / 8;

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
      const uint32 places = PlacesInTable(pair);
      return __byte_perm(entries[places & 0xFFFF], entries[places >> 16], 0x5410);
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

// Blocks start at different places, so that they do not queue for the same lines of the cache.
inline void CopyTable(const uint4* from, uint4* to) {
#pragma unroll
  for (int i = 0; i < kTablePieces; i += kLookupThreads) {
    const uint32 at = (i + threadIdx.x + 64 * blockIdx.x) % kTablePieces;
    to[at] = from[at];
  }
}

// For one block on each multiprocessor, with room for the table in its shared memory. After their
// first two turns, teams draw them from a counter: that keeps them close together in memory, and
// lets them end together. Two counters follow the table. A launch takes one, which is 0, and clears
// the other for the next.
inline void LookUp(uint4* table, const uint4* in, uint4* out, uint64 count, uint32 counter) {
  extern __shared__ uint4 shared[];
  __shared__ uint32 drawn_by_teams[kTeams][2];
  const uint32 team = threadIdx.x / kTeamThreads;
  const bool leads = threadIdx.x % kTeamThreads == 0;
  uint32* drawn = drawn_by_teams[team];
  const uint64 end = count / 8;
  uint64 turn = blockIdx.x * kTeams + team;
  const uint32 teams = gridDim.x * kTeams;
  uint32* counters = &table[kTablePieces].x;
  Pieces next;
  next.Read(in, turn, end);
  CopyTable(table, shared);
  if (leads) drawn[0] = turn + teams;
  if (leads && turn == 0) counters[counter ^ 1] = 0;
  __syncthreads();
  const auto* entries = reinterpret_cast<const math::uint16*>(shared);
  // While one turn is written, the next is read and the one after that is drawn.
  for (int odd = 0; turn * Pieces::kInTurn < end; odd ^= 1) {
    const uint32 following = drawn[odd];
    const uint32 later = leads ? 2 * teams + atomicAdd(counters + counter, 1) : 0;
    const Pieces now = next;
    next.Read(in, following, end);
    now.Write(entries, out, turn, end);
    turn = following;
    if (leads) drawn[odd ^ 1] = later;
    asm volatile("bar.sync %0, %1;" : : "r"(team + 1), "n"(kTeamThreads) : "memory");
  }
  if (const uint64 last = 8 * end + threadIdx.x; blockIdx.x == 0 && last < count) {
    reinterpret_cast<math::uint16*>(out)[last] =
        entries[PlacesInTable(reinterpret_cast<const math::uint16*>(in)[last])];
  }
}

}  // namespace lanewise::cuda::device
