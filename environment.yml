# Everything that building, testing and linting needs. `./dev` installs it into build/env.
name: lanewise
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx_linux-64=16.2.0
  - sysroot_linux-64=2.28  # The oldest glibc that the programs run on.
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  # Libraries
  - libgrpc=1.83.1
  - libhwy=1.4.0
  - cli11=2.7.2
  - prometheus-cpp=1.3.0
  - nlohmann_json=3.12.0
  - libevent=2.1.12
  - openssl=3.6.5  # gRPC is built against 3.
  - gperftools=2.18.1
  # NVRTC compiles every GPU kernel, so a new one must first pass the tests on a GPU.
  # 13.2.51 and 13.2.78 are known to miscompile reads of single bytes from a word.
  - cuda-nvrtc-dev=13.0.88
  - cuda-cudart-dev=13.0.96
  - cuda-cudart-static=13.0.96
  - cuda-crt-dev_linux-64=13.0.88
  # Tests
  - gtest=1.18.0
  - mpfr=4.2.2
  - libboost-headers=1.91.0
  - grpcurl=1.9.3
  - kubernetes-helm=4.2.0
  - python=3.12.15  # The last for NumPy 1, which the Triton of the benchmarks needs.
  # Linters
  - clang-tools=22.1.0
  - clang-22=22.1.5  # The compiler headers that clang-tidy needs.
  - buf=1.66.0
  - shellcheck=0.11.0
  # Python's packages
  - pip=26.2.1
  - pip:
      - grpcio==1.86.1
      - ml_dtypes==0.7.0
      - mpmath==1.3.0  # With 1.4, three fits end on other coefficients, which would change results.
      - mypy==2.5.0
      - numpy==2.6.0
      - protobuf==7.37.1
      - pytest==9.2.0
      - ruff==0.17.8
      - scipy==1.18.1
