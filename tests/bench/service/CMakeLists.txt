lanewise_program(lanewise-echo-server SOURCES echo_server.cc PRIVATE lanewise::proto)
add_dependencies(tests lanewise-echo-server)

# The Open Inference Protocol as data, beside lanewise.binpb.
set(descriptors ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/inference.binpb)
add_custom_command(
  OUTPUT ${descriptors}
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto --descriptor_set_out ${descriptors}
          inference/grpc_service.proto
  DEPENDS lanewise_descriptors ${PROJECT_SOURCE_DIR}/proto/inference/grpc_service.proto)
add_custom_target(lanewise_inference_descriptors DEPENDS ${descriptors})
add_dependencies(lanewise-echo-server lanewise_inference_descriptors)
