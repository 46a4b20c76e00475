add_subdirectory(service)

add_library(lanewise-probe MODULE probe.cc)
target_link_libraries(lanewise-probe PRIVATE lanewise::cpu lanewise::cuda)
set_target_properties(lanewise-probe PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

lanewise_program(lanewise-batching-bench
  SOURCES batching.cc
  PRIVATE lanewise::cpu lanewise::cuda lanewise::scheduling absl::str_format)

add_dependencies(tests lanewise-probe lanewise-batching-bench)
