#!/usr/bin/env bash
# run_all.sh FOLDER [NAME [FLAG...]]
# Runs the named benchmark, or all that this machine can, and keeps what each prints in FOLDER.
# It takes `python3` from the PATH, and the programs from $LANEWISE_BIN_DIR.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
readonly here folder=$1 bin=$LANEWISE_BIN_DIR
shift

kernels() {
  python3 "$here/kernels.py" "${@:2}" --tsv "$folder/$1.tsv"
}

measure() {
  local name=$1
  shift
  case $name in
    cpu) kernels cpu cpu "$@" ;;
    sizes) kernels sizes cpu --suites ops --sizes 1,1000,16777216 --budget 0.005 "$@" ;;
    avx2) kernels avx2 cpu --suites ops --target avx2 "$@" ;;
    cuda) kernels cuda cuda "$@" ;;
    batching) "$bin/lanewise-batching-bench" ;;
    service) python3 "$here/service/run.py" --bin "$bin" "$@" ;;
    python) python3 "$here/service/python_client.py" --bin "$bin" "$@" ;;
    triton) python3 "$here/service/against_triton.py" --bin "$bin" --tsv "$folder/triton.tsv" "$@" ;;
    interfaces | scaling | stress | placement) python3 "$here/service/$name.py" --bin "$bin" "$@" ;;
    *) echo "There is no benchmark named $name" >&2 && return 2 ;;
  esac | tee "$folder/$name.md"
}

mkdir -p "$folder"
if (($# > 0)); then
  measure "$@"
  exit
fi
names=(service python interfaces scaling stress triton cpu avx2 sizes)
if nvidia-smi -L >/dev/null 2>&1; then names+=(cuda batching placement); fi
failed=()
for name in "${names[@]}"; do
  printf '\n# %s\n\n' "$name"
  measure "$name" || failed+=("$name")
done
if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
