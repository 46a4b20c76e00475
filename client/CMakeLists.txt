add_compile_definitions(LANEWISE_VERSION="${PROJECT_VERSION}")

lanewise_library(client
  SOURCES buffer_pool.cc client.cc pipe.cc stream.cc
          calls/dispatcher.cc calls/measure.cc calls/retry.cc calls/thread_timer.cc
          wire/cause.cc wire/connection.cc wire/credentials.cc wire/dialer.cc wire/download.cc
          wire/grpc_transport.cc wire/messages.cc wire/session.cc wire/target.cc wire/upload.cc
  PUBLIC lanewise::proto absl::any_invocable absl::clock_interface absl::synchronization absl::time)

add_executable(lanewise-example-evaluate EXCLUDE_FROM_ALL examples/evaluate.cc)
target_link_libraries(lanewise-example-evaluate PRIVATE lanewise::client)
add_executable(lanewise-example-stubs EXCLUDE_FROM_ALL examples/stubs/evaluate.cc)
target_link_libraries(lanewise-example-stubs PRIVATE lanewise::proto)
