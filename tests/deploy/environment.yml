# What the slow tests of the deployment files need. `./dev test --all` installs it into build/deploy.
name: lanewise-deploy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - bubblewrap=0.11.1
  - buildah=1.43.0
  - docker-compose=5.5.1
  - etcd=3.4.16
  - kubernetes-client=1.34.3
  - kubernetes-server=1.34.3
  - micromamba=2.9.0
  - netavark=1.17.2  # buildah needs it, even to use no network of its own.
  - prometheus=2.34.0
