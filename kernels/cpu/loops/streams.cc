// The loop that writes past the caches.
#include "kernels/cpu/runs.h"

#ifdef LANEWISE_HWY_TARGET
#include "hwy/cache_control.h"
#include "hwy/highway.h"
#endif

namespace lanewise::cpu::LANEWISE_TARGET {
namespace {

#ifdef LANEWISE_HWY_TARGET
void CopyLines(const std::byte* in, size_t bytes, std::byte* out) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<uint8_t> d;
  for (size_t i = 0; i < bytes; i += hn::Lanes(d)) {
    hn::Stream(hn::LoadU(d, reinterpret_cast<const uint8_t*>(in + i)), d,
               reinterpret_cast<uint8_t*>(out + i));
  }
}

void Flush() { hwy::FlushStream(); }
#else
void CopyLines(const std::byte* in, size_t bytes, std::byte* out) {
  __builtin_memcpy(out, in, bytes);
}

void Flush() {}
#endif

}  // namespace

extern constinit const Streamer streamer = {CopyLines, Flush};

}  // namespace lanewise::cpu::LANEWISE_TARGET
