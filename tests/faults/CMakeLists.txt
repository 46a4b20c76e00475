lanewise_library(fake_gpu SOURCES fake_gpu.cc PUBLIC lanewise::backend PRIVATE lanewise::cpu)

lanewise_program(lanewise-faulty-server
  SOURCES faulty_server.cc
  PRIVATE lanewise::server lanewise::cuda lanewise::fake_gpu absl::absl_check ${CMAKE_DL_LIBS})
add_dependencies(tests lanewise-faulty-server)
