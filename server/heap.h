// What the allocator holds. Only tcmalloc tells: with another, all of this is 0 or does nothing.
#pragma once

#include <cstddef>

namespace lanewise::server {

size_t HeapBytesInUse();

// tcmalloc keeps freed pages for reuse. This gives the system back all but `bytes` of them.
void TrimHeapTo(size_t bytes);

}  // namespace lanewise::server
