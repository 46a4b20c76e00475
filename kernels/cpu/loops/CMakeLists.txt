# Compiles every family's loops once for each target, and lists both in targets.inc.
set(sources casts.cc chains.cc reductions.cc runs.cc streams.cc transposes.cc)
set_source_files_properties(runs.cc PROPERTIES COMPILE_OPTIONS -O3)
set(family_list "")
foreach(family IN LISTS LANEWISE_FAMILIES)
  configure_file(family.cc.in ${family}.cc @ONLY)
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${family}.cc)
  string(APPEND family_list " X(target, ${family})")
endforeach()

option(LANEWISE_SIMD "Build the loops for SIMD instruction sets, and not only the portable ones" ON)

# Sanitizers make the inlined formulas ten times as slow to compile. With a release's flags instead,
# ccache has the loops already.
set(LANEWISE_LOOP_FLAGS "" CACHE STRING "For the loops, in place of CMAKE_CXX_FLAGS_RELEASE")
option(LANEWISE_CHECK_FORMULAS "Give the portable loops CMAKE_CXX_FLAGS_RELEASE all the same" OFF)
separate_arguments(checked_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS_RELEASE}")
if(LANEWISE_LOOP_FLAGS)
  set(CMAKE_CXX_FLAGS_RELEASE "${LANEWISE_LOOP_FLAGS}")
endif()

set(target_list "")
set(objects "")
# add_cpu_target(NAME HIGHWAY_TARGET FLAGS...), fastest first. The portable one has 0 for Highway's.
macro(add_cpu_target name hwy_target)
  add_library(lanewise_loops_${name} OBJECT ${sources})
  # Highway's headers take longer than most families do.
  set_target_properties(lanewise_loops_${name} PROPERTIES UNITY_BUILD ${LANEWISE_UNITY}
                                                          UNITY_BUILD_BATCH_SIZE 7)
  target_link_libraries(lanewise_loops_${name} PRIVATE lanewise_options hwy::hwy)
  target_compile_options(lanewise_loops_${name} PRIVATE ${ARGN})
  target_compile_definitions(lanewise_loops_${name} PRIVATE LANEWISE_TARGET=${name})
  if(NOT "${hwy_target}" STREQUAL "0")
    target_compile_definitions(lanewise_loops_${name} PRIVATE
      LANEWISE_HWY_TARGET=${hwy_target} HWY_COMPILE_ONLY_STATIC)
    # Whatever the flags, only the portable loops are ever checked.
    target_compile_options(lanewise_loops_${name} PRIVATE -fno-sanitize=all)
  endif()
  string(APPEND target_list " X(${name}, ${hwy_target})")
  list(APPEND objects $<TARGET_OBJECTS:lanewise_loops_${name}>)
endmacro()

if(LANEWISE_SIMD AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -maes -mpclmul)
  add_cpu_target(avx512 HWY_AVX3 ${avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw -mavx512cd)
  add_cpu_target(avx2 HWY_AVX2 ${avx2} -mtune=haswell)
elseif(LANEWISE_SIMD AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_cpu_target(neon HWY_NEON_WITHOUT_AES -march=armv8-a)
endif()
add_cpu_target(portable 0)
if(LANEWISE_CHECK_FORMULAS)
  target_compile_options(lanewise_loops_portable PRIVATE ${checked_flags})
endif()
# GCC 16's range analysis of scalars concludes from !(|a| + |b| > 1) that a is small, although b may
# be NaN. clang-tidy does not know the flags that switch it off, so it sees the other targets only.
target_compile_options(lanewise_loops_portable PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-vrp;-fno-tree-dominator-opts;-fno-thread-jumps>")
set_target_properties(lanewise_loops_portable PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/kernels/cpu/targets.inc CONTENT
  "#define LANEWISE_FOR_TARGETS(X)${target_list}
#define LANEWISE_FOR_FAMILIES(X, target)${family_list}
")
set(LANEWISE_LOOP_OBJECTS ${objects} PARENT_SCOPE)
