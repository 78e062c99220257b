"""The releases of Ollama that bakeoff picks, and those at which its behaviour changes."""

import re

# Older ones give no log probabilities, and cut an overlong prompt even when told not to.
OLDEST = "0.12.11"
# conda-forge's newest, a small download. It also converts safetensors, which 0.34.1 gave up.
EMBEDDED = "0.24.0"
# From here on llama-server runs the models, and can use the chat template inside a GGUF file.
LLAMA_SERVER = "0.30.0"
# The last before NEW_STORE, which a user's store is not moved to unasked.
CURRENT = "0.35.1"
# From here on Ollama lists models in manifests-v2, and rewrites older ones when it loads them.
NEW_STORE = "0.40.0"

GET_NEWER = (
    "install the newest Ollama from https://ollama.com/download, which bakeoff then uses, "
    "or name a version with @ollama= or BAKEOFF_OLLAMA_IMAGE"
)


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def is_older(version: str, than: str) -> bool:
    # A build from source calls itself 0.0.0.
    return (0, 0, 0) < numbers(version) < numbers(than)
