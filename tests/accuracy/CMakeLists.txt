file(GLOB rows CONFIGURE_DEPENDS rows/*.cc)
# Integer oracles wrap, and the time of all oracles is spent in MPFR.
set_source_files_properties(${rows} PROPERTIES COMPILE_OPTIONS "-fwrapv;-O0")
set_source_files_properties(exhaustive.cc PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

find_library(LANEWISE_MPFR_LIBRARY mpfr REQUIRED)
find_library(LANEWISE_GMP_LIBRARY gmp REQUIRED)

lanewise_test(accuracy
  SOURCES accuracy_test.cc element.cc exhaustive.cc judge.cc judge_test.cc real.cc row.cc
          samples.cc subject.cc tables.cc ${rows}
  PRIVATE lanewise::cpu_loops absl::absl_check absl::str_format Threads::Threads
          ${LANEWISE_MPFR_LIBRARY} ${LANEWISE_GMP_LIBRARY})
# Files with options of their own stay apart.
set_target_properties(accuracy-test PROPERTIES UNITY_BUILD ${LANEWISE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
