lanewise_test(client
  SOURCES chunks_test.cc dispatcher_test.cc exit_test.cc library_test.cc load_test.cc npy_test.cc
          target_test.cc text_test.cc
  PRIVATE lanewise::cli OpenSSL::Crypto)
set_target_properties(client-test PROPERTIES UNITY_BUILD ${LANEWISE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
# Optimising the assertions would take far longer than running them.
target_compile_options(client-test PRIVATE -O0)

add_executable(lanewise-remote-client remote_client.cc)
target_link_libraries(lanewise-remote-client PRIVATE lanewise::client)
target_compile_options(lanewise-remote-client PRIVATE -O0)

add_dependencies(client-test lanewise-example-evaluate lanewise-example-stubs lanewise-remote-client)
