# docker compose -f compose.yaml -f compose.nvidia.yaml up -d
# The NVIDIA Container Toolkit mounts nvidia-smi into the orchestrator. Once that shows a GPU, the
# orchestrator passes all GPUs to the containers that it starts.
services:
  orchestrator:
    environment:
      - NVIDIA_DRIVER_CAPABILITIES=utility
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu, utility]
