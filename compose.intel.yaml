# docker compose -f compose.yaml -f compose.intel.yaml up -d
# Once the orchestrator sees this device, it passes it on, and Ollama uses it through Vulkan.
services:
  orchestrator:
    environment:
      - OLLAMA_IGPU_ENABLE
    devices:
      - /dev/dri
