# shellcheck shell=bash disable=SC2154
# The formatters, the linters and the type checker. Sourced by ./dev.

sources() {
  git ls-files -z --cached --others --exclude-standard "$@"
}

# lint [--fix]
lint() {
  if [[ ${1:-} == --fix ]]; then
    sources '*.h' '*.cc' '*.cuh' | xargs -0 clang-format -i
    buf format --write
    ruff check --fix-only --quiet
    ruff format --quiet
    return
  fi
  sources '*.h' '*.cc' '*.cuh' | xargs -0 clang-format --dry-run --Werror
  buf lint
  buf format --diff --exit-code
  local release
  if release=$(git describe --tags --abbrev=0 2>/dev/null); then
    buf breaking --against ".git#tag=$release"
  fi
  sources '*.sh' dev .ci/run | xargs -0 shellcheck --external-sources
  ruff check --quiet
  ruff format --check --quiet
  mypy
  tidy
}

# The loops are the same source for every SIMD target, so one stands for all.
tidy() {
  build lanewise_generated
  local triple
  triple=$("$CXX" -dumpmachine)
  python - <<'PYTHON' |
import json
for entry in json.load(open("build/release/compile_commands.json")):
    if not entry["file"].endswith(".pb.cc") and "loops_avx2" not in entry["output"]:
        print(entry["file"])
PYTHON
    sort -u | xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy --quiet -p build/release \
    --extra-arg="--sysroot=$env/$triple/sysroot"
}
