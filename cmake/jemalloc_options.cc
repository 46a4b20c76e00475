// Sets up jemalloc for a program that links it.
#include <malloc.h>

#include <cstddef>

#pragma GCC visibility push(default)
extern "C" {

// jemalloc reads its options from this symbol. By default it returns blocks of 8 MiB and more to
// the kernel at once, and will not cut small blocks from large ones; with these, freed pages are
// reused, and a background thread returns them when they lie idle.
const char* malloc_conf =
    "oversize_threshold:0,lg_extent_max_active_fit:64,background_thread:true,"
    "max_background_threads:1,dirty_decay_ms:5000";

// conda-forge's jemalloc replaces free but not this, which NVIDIA's driver calls.
void* aligned_alloc(size_t alignment, size_t size) noexcept { return memalign(alignment, size); }

}  // extern "C"
#pragma GCC visibility pop
