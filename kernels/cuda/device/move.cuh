// Moves a thread's elements between memory and registers.
#pragma once

#include "kernels/cuda/device/lanes.cuh"
#include "kernels/cuda/device/sweep.cuh"
#include "kernels/math/values.h"

namespace lanewise::cuda::device {

// The first bytes of `from`.
template <class To, class From>
To Pun(From from) {
  static_assert(sizeof(To) <= sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

// One element of type E, as it is in memory.
template <class E>
struct alignas(sizeof(math::StoredScalar<E>) * math::Storage<E>::kScalars) Raw {
  template <class Value>
  static Raw Of(Value value) {
    Raw raw;
    math::StoreElements(value, raw.scalars);
    return raw;
  }

  auto Value() const { return math::LoadElements<E, Lane<math::uint8>>(scalars); }

  math::StoredScalar<E> scalars[math::Storage<E>::kScalars];
};

template <class To, class From, class Value>
auto Reinterpret(Value value) {
  return Pun<Raw<To>>(Raw<From>::Of(value)).Value();
}

// Canonical, for a half type straight from the hardware's conversion, whose only NaN is 0x7FFF.
template <class Format, class Bits>
math::Half<Format, Bits> CanonicalOfNarrowed(math::Half<Format, Bits> x) {
  asm("min.s16 %0, %0, %1;" : "+h"(x.bits.value) : "n"(Format::kNanBits));
  return x;
}

// The element at the start of a segment's words.
template <class E>
auto Constant(const uint64* words) {
  struct Words {
    uint64 words[(sizeof(Raw<E>) + 7) / 8];
  };
  return Pun<Raw<E>>(*reinterpret_cast<const Words*>(words)).Value();
}

// With __cvta_global_to_generic in place of the assumption, NVRTC 13.0 never finishes compiling.
template <class E>
Raw<E>* Pointer(uint64 address) {
  auto* pointer = reinterpret_cast<Raw<E>*>(address);
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// Calls `function` with 0, 1, ... in straight-line code, so that arrays stay in registers.
template <int kCount, class Function>
void Unrolled(Function function) {
#pragma unroll
  for (int i = 0; i < kCount; ++i) function(i);
}

template <int kCount>
struct WidestAccesses {
  uint4 parts[kCount];
};

// All of a thread's elements of one load or store.
template <class E, class Share>
struct Packet {
  static constexpr int kVector = Share::kVector;
  // A group as one access, which the compiler must not split up.
  static constexpr int kGroupBytes = kVector * sizeof(Raw<E>);
  using Wide = math::Conditional<(kGroupBytes >= 16), WidestAccesses<(kGroupBytes + 15) / 16>,
                                 math::UnsignedOfSize<kGroupBytes>>;

  Raw<E>& operator[](int element) { return elements[element]; }

  void LoadGroup(int group, const Raw<E>* in) {
    const Wide wide = *reinterpret_cast<const Wide*>(in);
    memcpy(elements + group * kVector, &wide, kGroupBytes);
  }

  void LoadDense(uint64 address, const Share& share) {
    const Raw<E>* in = Pointer<E>(address) + share.first;
    const auto load_whole = [&](int group) { LoadGroup(group, in + group * Share::kGroupStep); };
    if (share.IsFull()) return Unrolled<Share::kGroups>(load_whole);
    // Host memory is slow to read twice, so whole groups are still read as one.
    Unrolled<Share::kGroups>([&](int group) {
      if (share.Has(group * kVector + kVector - 1)) return load_whole(group);
      Unrolled<kVector>([&](int lane) {
        const int i = group * kVector + lane;
        if (i > 0) elements[i] = elements[0];
        if (i == 0 || share.Has(i)) elements[i] = in[Share::Distance(i)];
      });
    });
  }

  template <int kRank, Spacing kSpacing>
  void LoadStrided(uint64 address, const Share& share, const uint64* sizes, const uint64* strides) {
    const auto at = [&](int i) { return OffsetOf<kRank>(share.Clamped(i), sizes, strides); };
    const Raw<E>* in = Pointer<E>(address);
    Unrolled<Share::kGroups>([&](int group) {
      const auto first = at(group * kVector);
      if constexpr (kSpacing == Spacing::kAdjacent) return LoadGroup(group, in + first);
      const auto step =
          kSpacing == Spacing::kSame ? 0 : static_cast<decltype(at(0))>(strides[kRank - 1]);
      Unrolled<kVector>([&](int lane) {
        const int i = group * kVector + lane;
        elements[i] = in[kSpacing == Spacing::kUneven ? at(i) : first + lane * step];
      });
    });
  }

  // CanonicalOfNarrowed, two elements at a time. The compiler then narrows them in pairs too.
  void MakeNarrowedCanonical() {
    constexpr int kTogether = Share::kCount == 1 ? 1 : 2;
    Unrolled<Share::kCount / kTogether>([&](int i) {
      Raw<E>* both = elements + i * kTogether;
      uint32 pair;
      asm("mov.b32 %0, {%1, %2};"
          : "=r"(pair)
          : "h"(both[0].scalars[0]), "h"(both[kTogether - 1].scalars[0]));
      pair = __vmins2(pair, E::kNanBits * 0x10001);
      memcpy(both, &pair, kTogether * sizeof(Raw<E>));
    });
  }

  // Interleaves the elements of as many packets as are given.
  template <class... Others>
  void Store(uint64 address, const Share& share, const Others&... others) const {
    constexpr int kStep = 1 + sizeof...(Others);
    const Packet* packets[] = {this, &others...};
    Raw<E>* out = Pointer<E>(address) + uint64{share.first} * kStep;
    Unrolled<Share::kGroups>([&](int group) {
      Raw<E> mixed[kVector * kStep];
      Unrolled<kVector * kStep>(
          [&](int i) { mixed[i] = packets[i % kStep]->elements[group * kVector + i / kStep]; });
      Raw<E>* place = out + group * Share::kGroupStep * kStep;
      if (share.Has(group * kVector + kVector - 1)) {
        return Unrolled<kStep>([&](int i) {
          Wide wide;
          memcpy(&wide, mixed + i * kVector, kGroupBytes);
          reinterpret_cast<Wide*>(place)[i] = wide;
        });
      }
      Unrolled<kVector * kStep>([&](int i) {
        if (share.Has(group * kVector + i / kStep)) place[i] = mixed[i];
      });
    });
  }

  Raw<E> elements[Share::kCount];
};

// `table` is the words of its address and its count of elements.
template <class E>
auto Take(const uint64* table, bool& fault, Lane<int64> given, Lane<math::uint8> used = 1) {
  const uint64 index = given.value + (given.value < 0 ? table[1] : 0);
  Raw<E> element = {};
  if (used.value != 0 && index < table[1]) element = Pointer<E>(table[0])[index];
  fault = used.value != 0 && index >= table[1];
  return element.Value();
}

}  // namespace lanewise::cuda::device
