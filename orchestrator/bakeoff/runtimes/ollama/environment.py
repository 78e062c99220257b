"""The variables that an Ollama server gets, in a container and as a process alike."""

import os
from collections.abc import Sequence

from bakeoff.records.hardware import Gpu
from bakeoff.records.settings import Settings
from bakeoff.runtimes.protocol import ServerSpec

# Every other OLLAMA_ variable of the user's would change what is measured.
_PASSED_ON = (
    *("OLLAMA_VULKAN", "OLLAMA_LLM_LIBRARY", "OLLAMA_IGPU_ENABLE", "GGML_VK_VISIBLE_DEVICES"),
    *("HSA_OVERRIDE_GFX_VERSION", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"),
)


def server_environment(spec: ServerSpec, settings: Settings) -> dict[str, str]:
    environment = {
        # A start would otherwise delete partial downloads and whatever no manifest names.
        "OLLAMA_NOPRUNE": "1",
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NUM_PARALLEL": str(spec.slots),
        "OLLAMA_LOAD_TIMEOUT": f"{settings.stall_seconds}s",
        # From 0.30, up to 8 GiB of earlier prompts would pile up in RAM, and count as the model's.
        "LLAMA_ARG_CACHE_RAM": "0",
    }
    # Without flash attention, Ollama ignores the KV-cache type.
    if (flash := True if spec.flash is None and spec.kv else spec.flash) is not None:
        environment["OLLAMA_FLASH_ATTENTION"] = str(int(flash))
    # And llama-server refuses to start on a quantized cache.
    if spec.kv and flash:
        environment["OLLAMA_KV_CACHE_TYPE"] = spec.kv
    return environment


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
