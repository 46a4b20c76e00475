// Joins neighbours in pairs: within a thread, then within a warp, then within the block. A block
// takes kReductionGroup positions, which are part of a long row or several short ones, each padded
// to a power of two.
#pragma once

#include "kernels/cuda/device/move.cuh"

namespace lanewise::cuda::device {

// `Combine` joins two Raw<E>. All threads of the block must make the same calls.
template <class E, class Index, int kVector, class Combine>
class Reducer {
 public:
  using Mine = Share<Index, kVector, 1, false>;
  static constexpr int kRounds = kReductionGroup / (kBlockThreads * kVector);

  Reducer(const uint64* segment, const uint64* words, uint64 output)
      : geometry_(*reinterpret_cast<const ReductionGeometry*>(words)),
        block_(Mine::Block(segment)),
        out_(Pointer<E>(output)) {}

  Mine ShareOf(int round) const {
    const int position = (round * kBlockThreads + threadIdx.x) * kVector;
    const auto columns = static_cast<Index>(geometry_.columns);
    const auto groups_in_row = static_cast<Index>(geometry_.groups_in_row);
    Index row = GroupAt(position);
    Index column = position & (Group() - 1);
    if (groups_in_row > 1) {
      row = block_ / groups_in_row;
      column += (block_ - row * groups_in_row) * kReductionGroup;
    }
    return Mine::Between(row * columns + column, row < geometry_.rows ? (row + 1) * columns : 0);
  }

  void Add(int round, const Mine& share, Packet<E, Mine>& values) {
    if (!share.IsFull()) {
      Unrolled<kVector>([&](int i) {
        if (!share.Has(i)) values[i] = Pun<Raw<E>>(geometry_.identity);
      });
    }
#pragma unroll
    for (int step = 1; step < kVector; step *= 2) {
#pragma unroll
      for (int i = 0; i < kVector; i += 2 * step)
        values[i] = Combine()(values[i], values[i + step]);
    }
    Raw<E> value = values[0];
    const int threads = Group() / kVector;
#pragma unroll
    for (int step = 1; step < kWarp; step *= 2) {
      if (step < threads) value = Combine()(value, FromNeighbour(value, step));
    }
    const int thread = round * kBlockThreads + threadIdx.x;
    if (threads > kWarp) {
      if (thread % kWarp == 0) Partials()[thread / kWarp] = value;
    } else if ((thread & (threads - 1)) == 0) {
      Write(thread * kVector, value);
    }
  }

  void Finish() {
    const int warps = Group() / (kVector * kWarp);
    if (warps <= 1) return;
    Raw<E>* partials = Partials();
    const int i = threadIdx.x;
    for (int step = 1; step < warps; step *= 2) {
      __syncthreads();
      if (i < kPartials && (i & (2 * step - 1)) == 0)
        partials[i] = Combine()(partials[i], partials[i + step]);
    }
    if (i < kPartials && (i & (warps - 1)) == 0) Write(i * kVector * kWarp, partials[i]);
  }

 private:
  static constexpr int kWarp = 32;
  static constexpr int kPartials = kRounds * kBlockThreads / kWarp;

  static Raw<E>* Partials() {
    __shared__ Raw<E> partials[kPartials];
    return partials;
  }

  static Raw<E> FromNeighbour(Raw<E> value, int distance) {
    constexpr int kWords = (sizeof(value) + 3) / 4;
    uint32 words[kWords] = {};
    memcpy(words, &value, sizeof(value));
    Unrolled<kWords>([&](int i) { words[i] = __shfl_down_sync(~0U, words[i], distance); });
    memcpy(&value, words, sizeof(value));
    return value;
  }

  int Group() const { return 1 << static_cast<int>(geometry_.log_group); }

  // The number of the group that a position in this block is in, which is that of its result.
  Index GroupAt(int position) const {
    const auto shift = static_cast<int>(geometry_.log_group);
    return block_ * (kReductionGroup >> shift) + (position >> shift);
  }

  void Write(int position, Raw<E> value) const {
    const Index group = GroupAt(position);
    if (group < geometry_.rows * geometry_.groups_in_row)
      out_[group] = Raw<E>::Of(math::Canonical(value.Value()));
  }

  const ReductionGeometry& geometry_;
  const Index block_;
  Raw<E>* const out_;
};

}  // namespace lanewise::cuda::device
