lanewise_library(backend SOURCES evaluate.cc PUBLIC lanewise::expr absl::time PRIVATE absl::synchronization)
