"""From what an entrant calls a model to the name under which Ollama stores it."""

import re

from bakeoff.clients.names import canonical_name, refuse_cloud
from bakeoff.records.errors import InputError
from bakeoff.records.plan import is_openai
from bakeoff.runtimes.ollama.model_store import REGISTRY

# Imported models are stored under this host, so that they shadow nothing in a registry.
_IMPORTED = "hf"
_IMPORT_QUANTS = {quant.lower(): quant for quant in ("q8_0", "q4_K_M", "q4_K_S", "f16")}
_HUBS = ("hf.co", "huggingface.co")
_QUANT_AT_END = re.compile(r"(^|-)(i?q\d\w*|b?fp?16|fp?32)$", re.IGNORECASE)


def stored_name(model: str, quant: str | None = None) -> str:
    name = re.sub(r"^hf:", f"{_IMPORTED}/", model.strip(), flags=re.IGNORECASE)
    if name != model.strip() and name.count("/") != 2:
        raise InputError(f"Write {model} like hf:HuggingFaceTB/SmolLM2-135M-Instruct.")
    canonical_name(name)
    host, namespace, repository, tag = name_parts(name)
    if host == _IMPORTED:
        asked = (quant or ("q8_0" if tag == "latest" else tag)).lower().replace("fp16", "f16")
        if asked not in _IMPORT_QUANTS:
            raise InputError(
                f"Ollama cannot import {model} as {asked}; "
                f"use one of {', '.join(_IMPORT_QUANTS.values())}."
            )
        tag = _IMPORT_QUANTS[asked]
    elif quant and host in _HUBS:
        tag = quant.upper()
    elif quant:
        # Tags such as 3b-instruct-q8_0 and 4b-it-q8_0 follow no rule that could be guessed.
        if not _QUANT_AT_END.search(tag):
            page = f"https://ollama.com/{namespace}/{repository}/tags"
            raise InputError(
                f"The tag of {model} names no quantization for quant={quant} to replace; write "
                f"the whole tag, like llama3.2:3b-instruct-q8_0 (see {page})."
            )
        spelt = "fp16" if quant.lower() == "f16" else quant[0].lower() + quant[1:].upper()
        tag = _QUANT_AT_END.sub(rf"\g<1>{spelt if spelt[0] in 'qi' else spelt.lower()}", tag)
    return short_name(host, namespace, repository, tag)


def check_name(model: str, endpoint: str | None) -> None:
    """Refuses a name that could not be run, before anything is asked of a server."""
    if not endpoint:
        stored_name(model)
    elif is_openai(endpoint):
        refuse_cloud(model)
    else:
        canonical_name(model)


def hub_repository(name: str) -> str | None:
    """The Hugging Face repository that a stored name is imported from; None if it is pulled."""
    host, namespace, model, _ = name_parts(name)
    return f"{namespace}/{model}" if host == _IMPORTED else None


def name_parts(name: str) -> tuple[str, str, str, str]:
    """Host, namespace, model and tag."""
    *place, last = name.split("/")
    host, namespace = [REGISTRY, "library"][: 2 - len(place)] + place
    model, _, tag = last.partition(":")
    return host.lower(), namespace, model, tag or "latest"


def short_name(host: str, namespace: str, model: str, tag: str) -> str:
    """As `ollama list` writes it."""
    if host != REGISTRY:
        return f"{host}/{namespace}/{model}:{tag}"
    return f"{model}:{tag}" if namespace == "library" else f"{namespace}/{model}:{tag}"
