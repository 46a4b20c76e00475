set(stem ${CMAKE_CURRENT_BINARY_DIR}/lanewise/v1/tensor_service)
add_custom_command(
  OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR}
          --cpp_out ${CMAKE_CURRENT_BINARY_DIR} --grpc_out ${CMAKE_CURRENT_BINARY_DIR}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
          lanewise/v1/tensor_service.proto
  DEPENDS lanewise/v1/tensor_service.proto)

lanewise_library(proto
  SOURCES convert.cc pem.cc token_file.cc ${stem}.pb.cc ${stem}.grpc.pb.cc
  PUBLIC lanewise::tensor absl::cord gRPC::grpc++ protobuf::libprotobuf
  PRIVATE OpenSSL::SSL)
set_source_files_properties(${stem}.pb.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(lanewise_proto SYSTEM PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)

# The contract as data, beside the programs. Python loads it with any version of Protobuf.
set(descriptors ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lanewise.binpb)
add_custom_command(
  OUTPUT ${descriptors}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --include_imports
          --descriptor_set_out ${descriptors} lanewise/v1/tensor_service.proto
  DEPENDS lanewise/v1/tensor_service.proto)
add_custom_target(lanewise_descriptors DEPENDS ${descriptors})
add_dependencies(lanewise_proto lanewise_descriptors)
add_custom_target(lanewise_wire_sources DEPENDS ${stem}.pb.h)
