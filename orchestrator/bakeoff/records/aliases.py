"""Readable names for entrants whose label would hold the hash of a system prompt or an address."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile

from bakeoff.records.plan import Entrant
from bakeoff.records.variants import spell_variant

_WORDS = 3
_CHARACTERS = 24


def with_aliases(entrants: Sequence[Entrant]) -> tuple[Entrant, ...]:
    unnamed = [entrant for entrant in entrants if not entrant.name]
    prompts = [entrant.system for entrant in unnamed if entrant.system is not None]
    files = {each.system or "": each.system_name for each in entrants if each.system_name}
    addresses = {e.endpoint: e.endpoint.partition("//")[2] for e in unnamed if e.endpoint}
    shown = {"system": _distinct(_telling_words(prompts) | files), "endpoint": _distinct(addresses)}
    taken = {entrant.identity for entrant in entrants}

    def alias_of(entrant: Entrant) -> str | None:
        if entrant.name and not entrant.system_name:
            return None
        fields = entrant.model_dump(exclude_none=True)
        if entrant.name:
            fields = {"model": entrant.name, "system": entrant.system or ""}
        return None if (alias := spell_variant(fields, shown)) in taken else alias

    return tuple(each.model_copy(update={"alias": alias_of(each)}) for each in entrants)


def _telling_words(prompts: Sequence[str]) -> dict[str, str]:
    """From where they begin to differ, in a form that needs no quotes in a shell."""
    words = {prompt: re.findall(r"\w+", prompt.lower()) for prompt in prompts}
    places = zip(*filter(None, words.values()), strict=False)
    start = len(list(takewhile(lambda place: len(set(place)) == 1, places)))
    return {
        prompt: "-".join((each[start:] or each)[:_WORDS])[:_CHARACTERS] or "blank"
        for prompt, each in words.items()
    }


def _distinct(names: Mapping[str, str]) -> dict[str, str]:
    uses = Counter(names.values())
    return {
        value: name if uses[name] == 1 else f"{name}~{number}"
        for number, (value, name) in enumerate(names.items(), 1)
    }
