# shellcheck shell=bash disable=SC2154
# Runs the targets of tests/fuzz under libFuzzer, one after the other. Sourced by ./dev.

# fuzz [SECONDS] [TARGET...]
fuzz() {
  local seconds=${1:-180} targets=("${@:2}") target corpus
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || { usage >&2 && return 2; }
  ((${#targets[@]} > 0)) || targets=(expression inference npy request stream)
  preset=fuzz build lanewise-fuzzer
  # ASan knows the tool only by its plain name.
  local symbolizer=$root/build/fuzz/bin/addr2line
  ln -sf "${CXX%g++}addr2line" "$symbolizer"
  for target in "${targets[@]}"; do
    echo "== $target"
    corpus=build/fuzz/corpus/$target
    mkdir -p "$corpus"
    ASAN_OPTIONS=$asan_options LANEWISE_FUZZ_TARGET=$target ASAN_SYMBOLIZER_PATH=$symbolizer \
      build/fuzz/bin/lanewise-fuzzer "$corpus" \
      -artifact_prefix="$corpus/" -max_total_time="$seconds" -max_len=1024 -len_control=0 \
      -timeout=120 -report_slow_units=120 -verbosity=0 -print_funcs=0 -print_final_stats=1
  done
}
