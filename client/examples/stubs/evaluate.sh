#!/bin/sh
# Calls a server with grpcurl, which learns the contract by reflection.
# Usage: evaluate.sh [HOST:PORT [REQUEST_AS_JSON]]
request='{
  "expression": "sqrt(x) * scale",
  "inputs": {"x": {"values": [1, 4, 9]}},
  "scalars": {"scale": 0.5}
}'
# By default, grpcurl refuses a reply over 4 MiB.
exec grpcurl -plaintext -max-msg-sz $((256 << 20)) -d "${2:-$request}" \
  "${1:-127.0.0.1:50051}" lanewise.v1.TensorService/Evaluate
