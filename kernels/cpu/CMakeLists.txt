add_subdirectory(loops)

lanewise_library(cpu_loops
  SOURCES target.cc ${LANEWISE_LOOP_OBJECTS}
  PUBLIC lanewise::ops
  PRIVATE hwy::hwy)
