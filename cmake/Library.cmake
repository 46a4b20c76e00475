# What every target of the project shares.
add_library(lanewise_options INTERFACE)
target_include_directories(lanewise_options INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>)
target_compile_features(lanewise_options INTERFACE cxx_std_23)
# The same bits on every device need every rounding to be where the source puts it.
target_compile_options(lanewise_options INTERFACE
  "$<BUILD_INTERFACE:-ffp-contract=off;-fno-math-errno>")

# Most of a file's compile time goes into the libraries' headers, so this cuts a build to a third.
option(LANEWISE_UNITY "Compile each library as one translation unit" ON)

# lanewise_library(NAME SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...])
# Adds the static library lanewise_NAME, also known as lanewise::NAME.
function(lanewise_library name)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(lanewise_${name} STATIC ${arg_SOURCES})
  set_target_properties(lanewise_${name} PROPERTIES UNITY_BUILD ${LANEWISE_UNITY}
                                                    UNITY_BUILD_BATCH_SIZE 0)
  add_library(lanewise::${name} ALIAS lanewise_${name})
  target_link_libraries(lanewise_${name} PUBLIC lanewise_options ${arg_PUBLIC}
                                         PRIVATE ${arg_PRIVATE})
endfunction()

# lanewise_program(NAME SOURCES ... [PRIVATE libraries...])
# Adds a program. It uses tcmalloc where there is one: glibc's allocator returns large buffers to
# the kernel at once, and the page faults then cost as much as the copies. (conda-forge's jemalloc
# crashes under glibc 2.39 once NVIDIA's driver has been loaded.)
option(LANEWISE_TCMALLOC "Link programs with tcmalloc, if it is installed" ON)
find_library(LANEWISE_TCMALLOC_LIBRARY tcmalloc_minimal)
function(lanewise_program name)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "SOURCES;PRIVATE")
  add_executable(${name} ${arg_SOURCES})
  if(LANEWISE_TCMALLOC AND LANEWISE_TCMALLOC_LIBRARY)
    target_link_libraries(${name} PRIVATE ${LANEWISE_TCMALLOC_LIBRARY})
  endif()
  target_link_libraries(${name} PRIVATE lanewise_options ${arg_PRIVATE})
endfunction()
