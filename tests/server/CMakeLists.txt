lanewise_test(scheduling
  SOURCES admission_test.cc batcher_test.cc placement_test.cc
  PRIVATE lanewise::scheduling)
set_target_properties(scheduling-test PROPERTIES UNITY_BUILD ${LANEWISE_UNITY})
target_compile_options(scheduling-test PRIVATE -O1)

lanewise_test(storm
  SOURCES storm_test.cc
  PRIVATE lanewise::cpu lanewise::fake_gpu lanewise::scheduling)
target_compile_options(storm-test PRIVATE -O0)
