// jemalloc reads its options from this symbol. By default it returns blocks of 8 MiB and more to
// the kernel at once; with these they are reused, and a background thread returns them when idle.
extern "C" {
[[gnu::visibility("default")]] const char* malloc_conf =
    "oversize_threshold:0,background_thread:true,max_background_threads:1,dirty_decay_ms:5000";
}
