// Moves a thread's elements between memory and registers.
#pragma once

#include "kernels/cuda/device/lanes.cuh"
#include "kernels/cuda/device/sweep.cuh"
#include "kernels/math/values.h"

namespace lanewise::cuda::device {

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
  return __builtin_bit_cast(Raw<To>, Raw<From>::Of(value)).Value();
}

// The element at the start of a segment's words.
template <class E>
auto Constant(const uint64* words) {
  struct Words {
    uint64 words[(sizeof(Raw<E>) + 7) / 8];
  };
  if constexpr (sizeof(Raw<E>) >= 8) {
    return __builtin_bit_cast(Raw<E>, *reinterpret_cast<const Words*>(words)).Value();
  } else {
    return __builtin_bit_cast(Raw<E>, static_cast<math::UnsignedOfSize<sizeof(Raw<E>)>>(*words))
        .Value();
  }
}

template <class E>
Raw<E>* Pointer(uint64 address) {
  return static_cast<Raw<E>*>(__cvta_global_to_generic(address));
}

// All of a thread's elements of one load or store.
template <class E, class Share>
struct Packet {
  // A group as one wide access, which the compiler must not split up.
  static constexpr int kGroupBytes = Share::kVector * sizeof(Raw<E>);
  using Wide = math::Conditional<kGroupBytes == 16, uint4, math::UnsignedOfSize<kGroupBytes>>;
  struct Group {
    Raw<E> elements[Share::kVector];
  };

  Raw<E>& operator[](int element) {
    return groups[element / Share::kVector].elements[element % Share::kVector];
  }

  void LoadDense(uint64 address, const Share& share) {
    const Raw<E>* in = Pointer<E>(address);
    if (share.IsFull()) {
#pragma unroll
      for (int i = 0; i < Share::kGroups; ++i) {
        groups[i] = __builtin_bit_cast(
            Group, *reinterpret_cast<const Wide*>(in + share.first + i * Share::kGroupStep));
      }
      return;
    }
    // Host memory is slow to read twice, so whole groups are still read as one.
#pragma unroll
    for (int i = 0; i < Share::kCount; i += Share::kVector) {
      if (share.Has(i + Share::kVector - 1)) {
        groups[i / Share::kVector] =
            __builtin_bit_cast(Group, *reinterpret_cast<const Wide*>(in + share.At(i)));
        continue;
      }
#pragma unroll
      for (int j = i; j < i + Share::kVector; ++j)
        (*this)[j] = j == 0 || share.Has(j) ? in[share.At(j)] : (*this)[0];
    }
  }

  template <int kRank>
  void LoadStrided(uint64 address, const Share& share, const uint64* sizes, const uint64* strides) {
#pragma unroll
    for (int i = 0; i < Share::kCount; ++i)
      (*this)[i] = Pointer<E>(address)[OffsetOf<kRank>(share.Clamped(i), sizes, strides)];
  }

  template <int kStep>
  void Store(uint64 address, const Share& share) {
    Raw<E>* out = Pointer<E>(address);
#pragma unroll
    for (int i = 0; i < Share::kCount; i += Share::kVector) {
      if (kStep == 1 && share.Has(i + Share::kVector - 1)) {
        *reinterpret_cast<Wide*>(out + share.At(i)) =
            __builtin_bit_cast(Wide, groups[i / Share::kVector]);
        continue;
      }
#pragma unroll
      for (int j = i; j < i + Share::kVector; ++j) {
        if (share.Has(j)) out[uint64{share.At(j)} * kStep] = (*this)[j];
      }
    }
  }

  Group groups[Share::kGroups];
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
