lanewise_library(base
  SOURCES memory_budget.cc resources.cc thread_pool.cc
  PUBLIC absl::any_invocable absl::linked_hash_map absl::statusor absl::strings Threads::Threads)
