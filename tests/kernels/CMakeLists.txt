set(sources base_test.cc batch_test.cc casts_test.cc compiler_test.cc edge_cases_test.cc fixture.cc
            layout_test.cc random_programs_test.cc reduction_test.cc rows.cc rows_test.cc
            scalar_operand_test.cc spared_work_test.cc traffic_test.cc tensor_test.cc)
if(LANEWISE_CUDA)
  list(APPEND sources nvrtc_test.cc)
endif()

lanewise_test(kernels SOURCES ${sources} PRIVATE lanewise::cpu lanewise::cuda)
set_target_properties(kernels-test PROPERTIES UNITY_BUILD ${LANEWISE_UNITY} UNITY_BUILD_BATCH_SIZE 6)
target_compile_options(kernels-test PRIVATE -O1)
