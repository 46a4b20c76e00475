find_package(nlohmann_json CONFIG REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/proto)
set(stem ${generated}/inference/grpc_service)
add_custom_command(
  OUTPUT ${stem}.pb.cc ${stem}.pb.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto --cpp_out ${generated}
          inference/grpc_service.proto
  DEPENDS ${PROJECT_SOURCE_DIR}/proto/inference/grpc_service.proto)
add_custom_target(lanewise_inference_sources DEPENDS ${stem}.pb.h)
add_dependencies(lanewise_wire_sources lanewise_inference_sources)

lanewise_library(inference
  SOURCES catalog.cc contents.cc datatype.cc infer_call.cc json.cc metadata.cc model.cc
          model_file.cc op_model.cc service.cc statistics.cc translate.cc ${stem}.pb.cc
  PUBLIC lanewise::calls
  PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(lanewise_inference lanewise_inference_sources)
set_source_files_properties(${stem}.pb.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
