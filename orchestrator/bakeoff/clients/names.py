"""Ollama's model names: `[host/][namespace/]model[:tag]`, in any letter case."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from bakeoff.records.errors import InputError, NotFoundError

_NAME = re.compile(
    r"(?:(?:(?P<host>\w[\w.:-]{0,349})/)?(?P<namespace>\w[\w-]{0,79})/)?"
    r"(?P<model>\w[\w.-]{0,79})(?::(?P<tag>\w[\w.-]{0,79}))?",
    re.ASCII,
)
_DEFAULT_PLACE = ("registry.ollama.ai/", "library/")


def name_key(name: str) -> str:
    """Equal for all spellings of one name. Accepts anything that a server may list."""
    key = name.strip().lower()
    for default in _DEFAULT_PLACE:
        key = key.removeprefix(default)
    return key if ":" in key.rpartition("/")[2] else f"{key}:latest"


def canonical_name(name: str) -> str:
    """The `name_key` of a name that can run on this machine."""
    if not _NAME.fullmatch(name.strip()):
        raise InputError(f"{name!r} is not a model name; write it like llama3.2:3b.")
    refuse_cloud(name)
    return name_key(name)


def refuse_cloud(name: str) -> None:
    if name_key(name).endswith((":cloud", "-cloud")):
        raise InputError(f"{name} runs in Ollama's cloud, not on this machine; name a local model.")


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    spelt = {other.lower(): other for other in known}
    stem = name.lower().partition(":")[0]
    stems = get_close_matches(stem, {other.partition(":")[0] for other in spelt})
    alike = get_close_matches(name_key(name).removesuffix(":latest"), spelt)
    alike += [other for other in spelt if stem in other or other.partition(":")[0] in stems]
    near = [spelt[other] for other in dict.fromkeys(alike)][:3]
    return f"did you mean {' or '.join(near)}?" if near else None


def other_names(name: str, known: Sequence[str]) -> str:
    some = ", ".join(known[:8]) + (", ..." if len(known) > 8 else "")
    return did_you_mean(name, known) or f"choose from {some}."


def not_found(name: str, known: Iterable[str]) -> NotFoundError:
    if names := list(known):
        return NotFoundError(f"There is no model {name}; {other_names(name, names)}")
    return NotFoundError(f"There is no model {name}, nor any other; download one first.")
