# Everything that building, testing and linting needs. `./dev` installs it into build/env.
name: lanewise
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx_linux-64=14.3.0
  - sysroot_linux-64=2.28
  - cmake=4.2.3
  - ninja=1.13.2
  - ccache=4.12.3
  # Libraries
  - libgrpc=1.83.1
  - libhwy=1.4.0
  - cli11=2.6.2
  - prometheus-cpp=1.3.0
  - nlohmann_json=3.12.0
  - libevent=2.1.12
  - openssl=3.6.5
  - gperftools=2.18.1
  - cuda-nvrtc-dev=13.0.88
  - cuda-cudart-dev=13.0.96
  - cuda-cudart-static=13.0.96
  - cuda-crt-dev_linux-64=13.0.88
  # Tests
  - gtest=1.17.0
  - mpfr=4.2.2
  - libboost-headers=1.90.0
  - grpcurl=1.9.3
  - kubernetes-helm=4.2.0
  - python=3.11.17
  - numpy=2.4.6
  - scipy=1.17.1
  - ml_dtypes=0.5.4
  - mpmath=1.3.0
  - pytest=9.1.1
  - grpcio=1.83.1
  - protobuf=7.35.1
  # Linters
  - clang-tools=21.1.8
  - clang-21=21.1.8  # The compiler headers that clang-tidy needs.
  - buf=1.66.0
  - shellcheck=0.11.0
  - ruff=0.15.9
  - mypy=1.19.1
