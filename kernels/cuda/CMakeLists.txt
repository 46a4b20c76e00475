if(NOT LANEWISE_CUDA)
  lanewise_library(cuda SOURCES no_cuda.cc PUBLIC lanewise::backend)
  return()
endif()

# Only headers and the static runtime are needed, which a toolkit without nvcc has too.
set(toolkit HINTS ENV CUDA_PATH PATHS /usr/local/cuda)
set(platform targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
find_path(LANEWISE_CUDA_INCLUDE nvrtc.h ${toolkit} PATH_SUFFIXES ${platform}/include include REQUIRED)
find_library(LANEWISE_CUDART cudart_static ${toolkit} PATH_SUFFIXES ${platform}/lib lib64 lib REQUIRED)

# NVRTC reads the formulas from the program itself.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/kernels/math/*.h ${CMAKE_CURRENT_SOURCE_DIR}/device/*.cuh)
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE header_paths)
add_custom_command(
  OUTPUT headers.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DHEADERS=${headers}" -DOUTPUT=headers.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_headers.cmake
  DEPENDS embed_headers.cmake ${header_paths}
  VERBATIM)

lanewise_library(cuda
  SOURCES backend.cc codegen.cc executor.cc kernel_cache.cc lookup.cc memory.cc nvrtc.cc shape.cc sweep.cc headers.inc
  PUBLIC lanewise::backend
  PRIVATE absl::absl_log absl::cleanup ${LANEWISE_CUDART} ${CMAKE_DL_LIBS} rt)
target_include_directories(lanewise_cuda SYSTEM PRIVATE ${LANEWISE_CUDA_INCLUDE})
add_custom_target(lanewise_embedded_headers DEPENDS headers.inc)
