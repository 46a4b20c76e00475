#include "server/heap.h"

extern "C" {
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

size_t HeapBytesInUse() { return Property("generic.current_allocated_bytes"); }

void TrimHeapTo(size_t bytes) {
  const size_t free = Property("tcmalloc.pageheap_free_bytes");
  if (free > bytes) MallocExtension_ReleaseToSystem(free - bytes);
}

}  // namespace lanewise::server
