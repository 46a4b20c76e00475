find_package(prometheus-cpp CONFIG REQUIRED COMPONENTS core)
find_package(CLI11 CONFIG REQUIRED)
find_library(LANEWISE_EVENT event_core REQUIRED)
find_library(LANEWISE_EVENT_HTTP event_extra REQUIRED)
find_library(LANEWISE_EVENT_THREADS event_pthreads REQUIRED)

# Admission, batching and placement, which know nothing of gRPC.
lanewise_library(scheduling
  SOURCES batcher.cc device_queue.cc gate.cc memory_budget.cc placement.cc
  PUBLIC lanewise::backend
  PRIVATE absl::absl_log)

lanewise_library(server
  SOURCES address.cc admin.cc codec.cc describe.cc evaluate.cc evaluate_calls.cc metrics.cc
          request.cc server.cc tensor_service.cc unary_call.cc
          stream/evaluation.cc stream/evaluation_start.cc stream/kept.cc stream/operation.cc
          stream/put.cc stream/session.cc stream/streams.cc
  PUBLIC lanewise::proto lanewise::scheduling prometheus-cpp::core
  PRIVATE lanewise::cpu lanewise::cuda gRPC::grpc++_reflection
          ${LANEWISE_EVENT} ${LANEWISE_EVENT_HTTP} ${LANEWISE_EVENT_THREADS})

lanewise_program(lanewise-server
  SOURCES main.cc options.cc
  PRIVATE lanewise::server absl::log_initialize CLI11::CLI11)
# Optimising CLI11 would take as long as compiling the rest of the server.
set_source_files_properties(options.cc PROPERTIES COMPILE_OPTIONS -O0)
