find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

# The parts of the command that need no connection.
lanewise_library(cli
  SOURCES io/npy.cc io/npy_header.cc io/output_file.cc io/print.cc io/typed_input.cc
          io/typed_number.cc io/input.cc
          load/histogram.cc load/report.cc load/workload.cc
  PUBLIC lanewise::tensor absl::time
  PRIVATE absl::str_format nlohmann_json::nlohmann_json)

lanewise_program(lanewise
  SOURCES describe.cc eval.cc load/driver.cc loadtest.cc main.cc
  PRIVATE lanewise::cli lanewise::client absl::log_globals CLI11::CLI11)
# Optimising CLI11 would take longer than compiling the rest of the command.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)
