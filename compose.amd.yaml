# docker compose -f compose.yaml -f compose.amd.yaml up -d
# Once the orchestrator sees these devices, it starts Ollama's ROCm image and passes them on.
# It reads telemetry from /sys/class/drm, so it needs no ROCm tools of its own.
services:
  orchestrator:
    environment:
      - HSA_OVERRIDE_GFX_VERSION
      - ROCR_VISIBLE_DEVICES
      - OLLAMA_IGPU_ENABLE
    devices:
      - /dev/kfd
      - /dev/dri
