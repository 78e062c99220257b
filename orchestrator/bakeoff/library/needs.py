"""Which Ollama a model needs, and getting it one or naming the way out."""

from collections.abc import Iterable
from typing import NamedTuple

from bakeoff.clients.protocol import Client
from bakeoff.library.manifests import Config
from bakeoff.records.errors import InputError
from bakeoff.records.models import ModelInfo
from bakeoff.runtimes.ollama.versions import CURRENT, GET_NEWER, LLAMA_SERVER, is_older, numbers
from bakeoff.runtimes.protocol import Runtime

# A model may name one of these and no least version. It would load, and then fail every chat.
_LATER_RENDERERS = ("qwen3.8", "ornith", "cohere", "glimmer", "poolside-v1", "nemotron-3.5-nano")


class Need(NamedTuple):
    """The least version, and why, in words that follow it."""

    version: str
    why: str


JINJA = Need(LLAMA_SERVER, "to use the chat template inside its file")


def stated_needs(config: Config) -> list[Need]:
    needs = [Need(config.requires, "by its own account")] if config.requires else []
    if config.renderer in _LATER_RENDERERS:
        needs.append(Need(LLAMA_SERVER, "for its chat format"))
    return needs


def suited(runtime: Runtime, name: str, needs: Iterable[Need]) -> Runtime:
    """`runtime`, or the same with a newer Ollama. Raises `InputError` if there is none to pick."""
    need = max(needs, key=lambda need: numbers(need.version), default=None)
    if not (need and runtime.version and is_older(runtime.version, need.version)):
        return runtime
    lack = f"{name} needs Ollama {need.version} or newer {need.why}"
    if is_older(CURRENT, need.version):
        raise InputError(f"{lack}; {GET_NEWER}.")
    if runtime.fixed:
        raise InputError(
            f"{lack}, and {runtime.version} was asked for; "
            "leave out @ollama= and BAKEOFF_OLLAMA_IMAGE, or name a newer version."
        )
    return runtime.using(CURRENT)


def no_template(name: str) -> InputError:
    return InputError(
        f"{name} has no chat template, so it would get bare prompts; name an instruct or chat "
        "build of it, or give it a TEMPLATE with `ollama create`."
    )


async def check_served(client: Client, model: ModelInfo) -> None:
    """For a server whose version was not ours to pick. Ollama would run the model regardless."""
    if not (model.requires or model.bare_prompts):
        return
    version = await client.version() or ""
    upgrade = f"this server runs {version}; upgrade it"
    if model.requires and is_older(version, model.requires):
        raise InputError(f"{model.name} needs Ollama {model.requires} or newer, and {upgrade}.")
    if model.bare_prompts and is_older(version, LLAMA_SERVER):
        raise InputError(
            f"{no_template(model.name)} Ollama {LLAMA_SERVER} and newer can also use one inside "
            f"the model's file, but {upgrade} if there is one."
        )
    if model.bare_prompts:
        raise no_template(model.name)
