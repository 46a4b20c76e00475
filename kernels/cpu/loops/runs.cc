// The loops that copy runs of elements. The compiler vectorises them for each target.
#include "kernels/cpu/runs.h"

#include <cstdint>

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

}  // namespace

extern constinit const CopyRuns run_loops = {CopyRunOf<uint8_t>, CopyRunOf<uint16_t>,
                                             CopyRunOf<uint32_t>, CopyRunOf<uint64_t>,
                                             CopyRunOf<Wide>};

}  // namespace lanewise::cpu::LANEWISE_TARGET
