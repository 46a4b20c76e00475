// The loops that copy runs of elements. The compiler vectorises them for each target.
#include <cstdint>

#include "kernels/cpu/loop.h"

namespace lanewise::cpu::LANEWISE_TARGET {
namespace {

struct Wide {
  uint64_t low;
  uint64_t high;
};

template <int64_t kStride, class T>
void CopyEvery(const T* __restrict in, int64_t count, T* __restrict out) {
  for (int64_t i = 0; i < count; ++i) out[i] = in[i * kStride];
}

template <class T>
void CopyRunOf(const std::byte* bytes, int64_t stride, int64_t count, std::byte* destination) {
  const T* __restrict in = reinterpret_cast<const T*>(bytes);
  T* __restrict out = reinterpret_cast<T*>(destination);
  if (stride == 0) return CopyEvery<0>(in, count, out);
  if (stride == 1) return CopyEvery<1>(in, count, out);
  if (stride == -1) return CopyEvery<-1>(in, count, out);
  if (stride == 2) return CopyEvery<2>(in, count, out);
  if (stride == 3) return CopyEvery<3>(in, count, out);
  for (int64_t i = 0; i < count; ++i) out[i] = in[i * stride];
}

template <class T>
void UnzipOf(const std::byte* bytes, std::byte* first_bytes, std::byte* second_bytes,
             int64_t pairs) {
  const T* __restrict in = reinterpret_cast<const T*>(bytes);
  T* __restrict firsts = reinterpret_cast<T*>(first_bytes);
  T* __restrict seconds = reinterpret_cast<T*>(second_bytes);
  for (int64_t i = 0; i < pairs; ++i) {
    firsts[i] = in[2 * i];
    seconds[i] = in[2 * i + 1];
  }
}

template <class T>
constexpr RunLoops kRunsOf = {CopyRunOf<T>, UnzipOf<T>};

}  // namespace

extern constinit const RunLoopsBySize run_loops = {
    kRunsOf<uint8_t>, kRunsOf<uint16_t>, kRunsOf<uint32_t>, kRunsOf<uint64_t>, kRunsOf<Wide>};

}  // namespace lanewise::cpu::LANEWISE_TARGET
