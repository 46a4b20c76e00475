#!/usr/bin/env bash
# Runs every test program in $LANEWISE_BIN_DIR, then the Python tests in the current folder's tests/.
# In a bundle it is ./run-tests, and needs python3 with pytest, numpy, grpcio and protobuf.
# With LANEWISE_REQUIRE_GPU set, a missing GPU is a failure rather than a skip.
set -euo pipefail
if [[ -z ${LANEWISE_BIN_DIR:-} ]]; then
  cd "$(dirname "${BASH_SOURCE[0]}")"
  export LANEWISE_BIN_DIR=$PWD/bin
fi

shards=$(($(nproc) < 4 ? $(nproc) : 4))
failed=()
for program in "$LANEWISE_BIN_DIR"/*-test; do
  echo "== ${program##*/}"
  seq 0 $((shards - 1)) |
    xargs -P "$shards" -I @@ env GTEST_TOTAL_SHARDS="$shards" GTEST_SHARD_INDEX=@@ "$program" --gtest_brief=1 ||
    failed+=("${program##*/}")
done
echo "== pytest"
python3 -m pytest -q -rs -p no:cacheprovider "$@" || failed+=(pytest)

if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
