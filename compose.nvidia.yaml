# docker compose -f compose.yaml -f compose.nvidia.yaml up -d
# The NVIDIA Container Toolkit mounts nvidia-smi into the orchestrator. Once that shows a GPU, the
# orchestrator passes the GPUs to the containers that it starts.
services:
  orchestrator:
    environment:
      - NVIDIA_DRIVER_CAPABILITIES=utility
      - CUDA_VISIBLE_DEVICES
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu, utility]
