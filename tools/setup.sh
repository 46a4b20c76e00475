# shellcheck shell=bash disable=SC2154
# Installs environment.yml into $env and puts it on the PATH. Sourced by ./dev.

# Prints the path of a program that installs conda packages, fetching micromamba if there is none.
find_installer() {
  local name
  for name in micromamba mamba conda "$root/build/micromamba"; do
    command -v "$name" && return
  done
  local platform=linux-64
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  local url=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0
  echo "Fetching micromamba from $url" >&2
  if ! curl -fsSL "$url/micromamba-$platform" -o build/micromamba.part; then
    echo "Could not fetch it. Put micromamba, mamba or conda on the PATH and run this again." >&2
    return 1
  fi
  chmod +x build/micromamba.part
  mv build/micromamba.part build/micromamba
  echo "$root/build/micromamba"
}

# install_environment FILE FOLDER, unless the folder was made from that very file.
install_environment() {
  local wanted=$1 folder=$2 installer
  cmp -s "$wanted" "$folder/environment.yml" && return
  mkdir -p build
  installer=$(find_installer)
  echo "Installing $wanted into ${folder#"$root"/}" >&2
  rm -rf "$folder"
  PIP_ROOT_USER_ACTION=ignore \
    "$installer" env create --yes --quiet --prefix "$folder" --file "$wanted" >&2
  cp "$wanted" "$folder/environment.yml"
}

set_up() {
  # What was made with other tools cannot be used with these.
  cmp -s environment.yml "$env/environment.yml" ||
    rm -rf build/*/CMakeCache.txt build/*/build.ninja build/peers build/triton
  install_environment environment.yml "$env"
  export PATH=$env/bin:$PATH
  CXX=$env/bin/$(uname -m)-conda-linux-gnu-g++
  export CXX CMAKE_PREFIX_PATH=$env CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=${CCACHE_DIR:-$root/build/ccache} CCACHE_BASEDIR=$root
}

# PyTorch and SciPy are large, and only benchmarks and `test --all` need them.
set_up_peers() {
  peers=$root/build/peers
  local wanted=tests/bench/requirements.txt
  cmp -s "$wanted" "$peers/requirements.txt" && return
  echo "Installing the peers into build/peers" >&2
  python -m venv --clear "$peers"
  "$peers/bin/pip" install --quiet --requirement "$wanted" >&2
  cp "$wanted" "$peers/requirements.txt"
}

# Without root it installs nothing, and the tests that need the packages are skipped.
install_from_debian() {
  ((EUID == 0)) && command -v apt-get >/dev/null || return 0
  dpkg --status "$@" &>/dev/null && return
  apt-get update --quiet=2
  apt-get install --quiet=2 --no-install-recommends "$@" >&2
}

# Go and Java with their gRPC libraries.
set_up_languages() {
  local packages
  mapfile -t packages <tests/slow/debian-packages.txt
  install_from_debian "${packages[@]}"
}

# Triton's client and programs, each in a folder of build/triton, for the Python of the peers.
set_up_triton() {
  set_up_peers
  local part wanted folder
  for part in client programs; do
    wanted=tests/bench/service/triton_peer/$part.txt folder=$root/build/triton/$part
    cmp -s "$wanted" "$folder/requirements.txt" && continue
    echo "Installing Triton's $part into build/triton" >&2
    rm -rf "$folder"
    "$peers/bin/pip" install --quiet --no-deps --no-compile --only-binary :all: \
      --target "$folder" --requirement "$wanted" >&2
    cp "$wanted" "$folder/requirements.txt"
  done
}

# Buildah, Kubernetes and Prometheus, which only `test --all` needs.
set_up_deploy_tools() {
  deploy_tools=$root/build/deploy
  install_from_debian debootstrap
  install_environment tests/deploy/environment.yml "$deploy_tools"
}
