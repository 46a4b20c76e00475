# `cmake --install`, in two components: `programs`, and `client` for find_package(lanewise).
include(CMakePackageConfigHelpers)

if(NOT LANEWISE_CLIENT_ONLY)
  # As they were built, so that they still find the libraries that they were linked with.
  install(PROGRAMS $<TARGET_FILE:lanewise-server> $<TARGET_FILE:lanewise>
          TYPE BIN COMPONENT programs)
endif()

foreach(name IN ITEMS options tensor proto client)
  set_target_properties(lanewise_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS lanewise_${name} EXPORT lanewise COMPONENT client
          ARCHIVE DESTINATION lib INCLUDES DESTINATION include/lanewise)
endforeach()

foreach(folder IN ITEMS client kernels/tensor)
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  install(FILES ${headers} DESTINATION include/lanewise/${folder} COMPONENT client)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/proto/lanewise/v1/tensor_service.pb.h
              ${PROJECT_BINARY_DIR}/proto/lanewise/v1/tensor_service.grpc.pb.h
        DESTINATION include/lanewise/lanewise/v1 COMPONENT client)
install(FILES ${PROJECT_SOURCE_DIR}/proto/lanewise/v1/tensor_service.proto
        DESTINATION share/lanewise/proto/lanewise/v1 COMPONENT client)

configure_file(cmake/lanewise-config.cmake.in lanewise-config.cmake @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/lanewise-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(EXPORT lanewise NAMESPACE lanewise:: FILE lanewise-targets.cmake
        DESTINATION lib/cmake/lanewise COMPONENT client)
install(FILES ${PROJECT_BINARY_DIR}/lanewise-config.cmake
              ${PROJECT_BINARY_DIR}/lanewise-config-version.cmake
        DESTINATION lib/cmake/lanewise COMPONENT client)
