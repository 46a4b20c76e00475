# shellcheck shell=bash
# Starts a real server on a free port, uses it, and stops it. Sourced by ./dev.

demo() {
  build
  coproc server { exec build/bin/lanewise-server --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0; }
  # shellcheck disable=SC2154,SC2064 # coproc sets the variable, and it is needed as it is now
  trap "kill $server_PID && wait $server_PID" EXIT
  local target
  read -r _ _ target <&"${server[0]}"
  show() {
    echo
    echo "\$ lanewise ${*@Q}" | sed -E "s/'([-=,.a-z0-9]*)'/\1/g"
    build/bin/lanewise --target "$target" "$@"
  }
  show info
  show eval 'digamma(x) * scale' x=1,2,3 scale=0.5
  show loadtest --duration 2s --concurrency 64 --verify
}
