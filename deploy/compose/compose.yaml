# One CPU server without credentials, for this machine and this project's containers.
# Add compose.gpu.yaml for a GPU, and compose.tls.yaml to serve other machines.
name: lanewise

services:
  lanewise:
    image: lanewise:0.3.3-cpu
    pull_policy: build
    build:
      context: ../..
      target: cpu
    environment:
      LANEWISE_INSECURE: "true"
      # Half of what mem_limit leaves after 256 MiB.
      LANEWISE_MEMORY_LIMIT: 896MiB
    mem_limit: 2g
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:9464:9464
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    # Longer than --shutdown-grace and --drain-timeout together.
    stop_grace_period: 30s
