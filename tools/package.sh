# shellcheck shell=bash disable=SC2154
# Makes a relocatable archive: programs in bin/, the libraries that they take from build/env in
# lib/, and the C++ client in sdk/. The programs need only glibc 2.28 and, for a GPU, the driver.
# Sourced by ./dev.

# package [--tests] [--no-nvrtc]
package() {
  local programs=(lanewise-server lanewise) with_nvrtc=1 name=lanewise flag
  for flag; do
    case $flag in
      --tests) name=lanewise-tests ;;
      --no-nvrtc) with_nvrtc= ;;
      *) usage >&2 && return 2 ;;
    esac
  done
  local stage=build/package/$name
  rm -rf "$stage"
  mkdir -p "$stage/bin" "$stage/lib"
  if [[ $name == lanewise-tests ]]; then
    build all tests
    mapfile -t programs < <(find build/bin -type f -executable -printf '%f\n')
    cp build/bin/*.binpb "$stage/bin"
    git ls-files -z --cached --others --exclude-standard 'tests/e2e' 'tests/bench/*.py' tests/bench/run_all.sh \
      client/python client/examples deploy/models proto/lanewise docs/python.md |
      xargs -0 cp --parents -t "$stage"
    cp tools/run_tests.sh "$stage/run-tests"
  else
    build
    cmake --install build/release --component client --prefix "$stage/sdk" >/dev/null
  fi
  copy_with_libraries "$stage" "${programs[@]}"
  [[ -z $with_nvrtc ]] || cp "$env"/lib/libnvrtc.so.?? "$env"/lib/libnvrtc-builtins.so.??.? "$stage/lib"
  tar -C build/package -cf - "$name" | gzip -3 >"build/$name.tar.gz"
  echo "build/$name.tar.gz"
}

copy_with_libraries() {
  local stage=$1 program library
  shift
  for program; do
    "${CXX%g++}strip" -o "$stage/bin/$program" "build/bin/$program"
    ldd "build/bin/$program"
  done | awk '$2 == "=>" { print $3 }' | sort -u | while read -r library; do
    [[ $(realpath "$library") == "$(realpath "$env")"/* ]] || continue
    "${CXX%g++}strip" --strip-debug -o "$stage/lib/${library##*/}" "$library"
  done
}
