find_package(GTest CONFIG REQUIRED)

add_custom_target(tests)

# lanewise_test(NAME SOURCES ... [PRIVATE libraries...])
# Adds the GoogleTest program NAME-test.
function(lanewise_test name)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "SOURCES;PRIVATE")
  add_executable(${name}-test ${arg_SOURCES})
  target_link_libraries(${name}-test PRIVATE lanewise_options GTest::gtest_main GTest::gmock
                                             ${arg_PRIVATE})
  add_dependencies(tests ${name}-test)
endfunction()

add_subdirectory(accuracy)
add_subdirectory(bench)
add_subdirectory(client)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(kernels)
add_subdirectory(server)
