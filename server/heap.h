// What the allocator holds. Only tcmalloc tells: with another, all of this is 0 or does nothing.
#pragma once

#include <cstddef>

namespace lanewise::server {

// Bounds the free blocks that threads keep for themselves, all together.
void LimitThreadCaches(size_t bytes);

size_t HeapBytesInUse();

// Freed pages that it keeps for reuse.
size_t HeapBytesFree();

// Gives the system back about `bytes` of those.
void ReleaseHeap(size_t bytes);

}  // namespace lanewise::server
