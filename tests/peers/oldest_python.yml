# The oldest Python that the client supports. `./dev test --all` installs it into build/oldest_python.
name: lanewise-oldest-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.10.22
