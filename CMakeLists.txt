cmake_minimum_required(VERSION 4.4)
project(lanewise VERSION 0.3.3 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Lanewise needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}.")
endif()

string(COMPARE NOTEQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" is_dependency)
option(LANEWISE_CLIENT_ONLY "Offer only lanewise::client, which needs only gRPC" ${is_dependency})
option(LANEWISE_CUDA "Build the CUDA back end" ON)
option(LANEWISE_TESTS "Offer the test and benchmark targets" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
# An Abseil that was built for release lacks a part of Mutex that other builds would call.
add_compile_definitions($<$<NOT:$<CONFIG:Release>>:NDEBUG>)
if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
# In a bundle, the libraries are beside the programs' folder.
list(PREPEND CMAKE_BUILD_RPATH "$ORIGIN/../lib")

# gRPC's packages choose this too, which would change every command at the second configuration.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)

include(cmake/Library.cmake)

add_subdirectory(proto)
add_subdirectory(client)
if(LANEWISE_CLIENT_ONLY)
  add_subdirectory(kernels/tensor)
else()
  find_package(hwy CONFIG REQUIRED)
  add_subdirectory(kernels)
  add_subdirectory(server)
  add_subdirectory(client/cli)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
if(LANEWISE_CLIENT_ONLY)
  return()
endif()

if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()

# What the sources include and the build writes, for tools that read them without building.
add_custom_target(lanewise_generated)
add_dependencies(lanewise_generated lanewise_wire_sources lanewise_standard_messages)
if(LANEWISE_CUDA)
  add_dependencies(lanewise_generated lanewise_embedded_headers)
endif()
