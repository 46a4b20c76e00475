#include "server/heap.h"

extern "C" {
[[gnu::weak, gnu::visibility("default")]] int MallocExtension_SetNumericProperty(const char*,
                                                                                 size_t);
[[gnu::weak, gnu::visibility("default")]] int MallocExtension_GetNumericProperty(const char*,
                                                                                 size_t*);
[[gnu::weak, gnu::visibility("default")]] void MallocExtension_ReleaseToSystem(size_t);
}

namespace lanewise::server {
namespace {

size_t Property(const char* name) {
  size_t value = 0;
  if (MallocExtension_GetNumericProperty != nullptr) {
    MallocExtension_GetNumericProperty(name, &value);
  }
  return value;
}

}  // namespace

void LimitThreadCaches(size_t bytes) {
  if (MallocExtension_SetNumericProperty == nullptr) return;
  MallocExtension_SetNumericProperty("tcmalloc.max_total_thread_cache_bytes", bytes);
}

size_t HeapBytesInUse() { return Property("generic.current_allocated_bytes"); }

size_t HeapBytesFree() { return Property("tcmalloc.pageheap_free_bytes"); }

void ReleaseHeap(size_t bytes) {
  if (bytes > 0 && MallocExtension_ReleaseToSystem != nullptr)
    MallocExtension_ReleaseToSystem(bytes);
}

}  // namespace lanewise::server
