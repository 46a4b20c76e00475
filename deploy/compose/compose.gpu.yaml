# docker compose -f compose.yaml -f compose.gpu.yaml up
services:
  lanewise:
    image: lanewise:0.3.3
    build:
      target: cuda
    environment:
      LANEWISE_DEVICE: cuda
      # Half of what mem_limit leaves after 256 MiB, and 1 GiB for the driver and the compiler.
      LANEWISE_MEMORY_LIMIT: 3456MiB
    mem_limit: 8g
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
