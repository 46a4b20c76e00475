add_compile_definitions(LANEWISE_VERSION="${PROJECT_VERSION}")

find_package(prometheus-cpp CONFIG REQUIRED COMPONENTS core)
find_package(CLI11 CONFIG REQUIRED)
find_library(LANEWISE_EVENT event_core REQUIRED)
find_library(LANEWISE_EVENT_HTTP event_extra REQUIRED)
find_library(LANEWISE_EVENT_THREADS event_pthreads REQUIRED)

# Admission, batching and placement, which know nothing of gRPC.
lanewise_library(scheduling
  SOURCES batcher.cc device_queue.cc gate.cc placement.cc
  PUBLIC lanewise::backend
  PRIVATE absl::absl_log)

# The calls of TensorService, and what other services share with them.
lanewise_library(calls
  SOURCES access/tokens.cc call.cc codec.cc describe.cc evaluate.cc evaluate_calls.cc metrics.cc
          request.cc tensor_service.cc unary_call.cc
          stream/evaluation.cc stream/evaluation_start.cc stream/kept.cc stream/operation.cc
          stream/put.cc stream/session.cc stream/streams.cc
  PUBLIC lanewise::proto lanewise::scheduling prometheus-cpp::core
  PRIVATE OpenSSL::Crypto)

add_subdirectory(inference)

protobuf_generate(OUT_VAR standard_messages
  PROTOS standard/health.proto standard/reflection.proto
  IMPORT_DIRS ${PROJECT_SOURCE_DIR} PROTOC_OUT_DIR ${PROJECT_BINARY_DIR})
set_source_files_properties(${standard_messages} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_target(lanewise_standard_messages DEPENDS ${standard_messages})

# The rest of the program but for its GPUs, in whose place tests put a stand-in.
lanewise_library(server
  SOURCES access/access.cc access/watched_files.cc address.cc admin.cc devices.cc
          heap.cc log.cc serve.cc memory_guard.cc options.cc probe.cc server.cc transport.cc
          standard/health_service.cc standard/reflection.cc ${standard_messages}
  PUBLIC lanewise::calls
  PRIVATE lanewise::cpu lanewise::inference absl::log_initialize CLI11::CLI11
          ${LANEWISE_EVENT} ${LANEWISE_EVENT_HTTP} ${LANEWISE_EVENT_THREADS})
add_dependencies(lanewise_server lanewise_standard_messages)
# Optimising CLI11 would take as long as compiling the rest of the server.
set_source_files_properties(options.cc PROPERTIES COMPILE_OPTIONS -O0)

lanewise_program(lanewise-server
  SOURCES main.cc
  PRIVATE lanewise::server lanewise::cuda)
