add_subdirectory(loops)

lanewise_library(cpu_loops
  SOURCES target.cc ${LANEWISE_LOOP_OBJECTS}
  PUBLIC lanewise::ops
  PRIVATE hwy::hwy)

lanewise_library(cpu
  SOURCES backend.cc cost.cc executor.cc loader.cc move.cc prefetch.cc scalar.cc schedule.cc
          sweep.cc tile_runner.cc variation.cc
  PUBLIC lanewise::backend lanewise::cpu_loops)
set_source_files_properties(move.cc PROPERTIES COMPILE_OPTIONS -O3)
