# docker compose -f compose.yaml -f compose.gpu.yaml up
services:
  lanewise:
    image: lanewise:0.1.0
    build:
      target: cuda
    environment:
      LANEWISE_DEVICE: cuda
      # The process stays within twice this plus 200 MiB, and 1 GiB for the GPU.
      LANEWISE_MEMORY_LIMIT: 3400MiB
    mem_limit: 8g
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
