version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  # The Open Inference Protocol's names are not ours to choose.
  ignore_only:
    ENUM_VALUE_PREFIX: [proto/inference]
    ENUM_ZERO_VALUE_SUFFIX: [proto/inference]
    PACKAGE_VERSION_SUFFIX: [proto/inference]
breaking:
  use:
    - FILE
