add_compile_definitions(LANEWISE_VERSION="${PROJECT_VERSION}")

find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

# The parts of the command that need no connection.
lanewise_library(cli
  SOURCES io/npy.cc io/npy_header.cc io/output_files.cc io/print.cc io/progress.cc
          io/temporary_name.cc io/typed_input.cc io/typed_number.cc io/input.cc
          load/driver.cc load/histogram.cc load/report.cc load/workload.cc
  PUBLIC lanewise::client
  PRIVATE absl::str_format nlohmann_json::nlohmann_json)

lanewise_program(lanewise
  SOURCES describe.cc eval.cc load/library_caller.cc load/unary_caller.cc loadtest.cc main.cc
  PRIVATE lanewise::cli absl::log_globals CLI11::CLI11)
set_target_properties(lanewise PROPERTIES UNITY_BUILD ${LANEWISE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
# Optimising CLI11 would take longer than compiling the rest of the command.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
