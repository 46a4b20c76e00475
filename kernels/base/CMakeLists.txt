lanewise_library(base
  SOURCES resources.cc thread_pool.cc
  PUBLIC absl::any_invocable absl::linked_hash_map absl::strings Threads::Threads)
