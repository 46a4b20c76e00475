# The .npy reader needs nothing else of the command, which is slow to build.
set(npy ${PROJECT_SOURCE_DIR}/client/cli/io)
lanewise_library(fuzz_targets
  SOURCES choices.cc expression_target.cc generate.cc inference_target.cc npy_target.cc
          request_target.cc rig.cc stream_script.cc stream_target.cc
          ${npy}/npy.cc ${npy}/npy_header.cc
  PUBLIC absl::log_globals
  PRIVATE lanewise::cpu lanewise::fake_gpu lanewise::inference absl::absl_check)
# Their time is spent in what they call.
target_compile_options(lanewise_fuzz_targets PRIVATE -O0)

lanewise_test(fuzz SOURCES seeded_test.cc PRIVATE lanewise::fuzz_targets)
target_compile_options(fuzz-test PRIVATE -O0)

if(LANEWISE_LIBFUZZER)
  lanewise_program(lanewise-fuzzer SOURCES fuzzer.cc PRIVATE lanewise::fuzz_targets)
  target_link_options(lanewise-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
