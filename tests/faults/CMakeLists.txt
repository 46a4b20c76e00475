lanewise_library(fake_gpu SOURCES fake_gpu.cc PUBLIC lanewise::backend PRIVATE lanewise::cpu)

lanewise_program(lanewise-faulty-server
  SOURCES faulty_server.cc
  PRIVATE lanewise::server lanewise::cuda lanewise::fake_gpu absl::absl_check ${CMAKE_DL_LIBS})
add_dependencies(tests lanewise-faulty-server)

lanewise_program(lanewise-storm
  SOURCES storm.cc storm_calls.cc
  PRIVATE lanewise::base lanewise::proto absl::absl_check)
set_target_properties(lanewise-storm PROPERTIES UNITY_BUILD ${LANEWISE_UNITY})
target_compile_options(lanewise-storm PRIVATE -O0)
add_dependencies(tests lanewise-storm)
