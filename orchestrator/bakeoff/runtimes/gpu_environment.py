"""The variables that decide which GPU a server uses, in a container and as a process alike."""

import os
from collections.abc import Sequence

from bakeoff.records.hardware import Gpu

# Every other OLLAMA_ variable of the user's would change what is measured.
_PASSED_ON = (
    *("OLLAMA_VULKAN", "OLLAMA_LLM_LIBRARY", "OLLAMA_IGPU_ENABLE", "GGML_VK_VISIBLE_DEVICES"),
    *("HSA_OVERRIDE_GFX_VERSION", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"),
)


def gpu_environment(gpus: Sequence[Gpu]) -> dict[str, str]:
    # The most that CUDA allows: a smaller cache would drop kernels and compile them again.
    environment = {"CUDA_CACHE_MAXSIZE": str(2**32)}
    vendors = {gpu.vendor for gpu in gpus if not gpu.unified or gpu.vendor == "intel"}
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        environment |= {
            # Ollama takes an empty value for none at all.
            "CUDA_VISIBLE_DEVICES": visible or "-1",
            # So that a number means the card that nvidia-smi, and our telemetry, call by it.
            "CUDA_DEVICE_ORDER": "PCI_BUS_ID",
        }
        if not vendors & {"amd", "intel"}:
            # Vulkan would find the hidden cards again.
            environment["OLLAMA_VULKAN"] = "0"
    if "intel" in vendors:
        environment["OLLAMA_VULKAN"] = "1"
    return environment | {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
