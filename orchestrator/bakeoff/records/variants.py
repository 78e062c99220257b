"""The short syntax for an entrant: `MODEL@ctx=8192,think=off`."""

import re
from collections.abc import Mapping

from bakeoff_judge.record import digest

SETTINGS = ("quant", "ctx", "think", "temp", "kv", "flash", "system", "ollama", "endpoint", "name")

# A comma ends a value only before another `key=`, so that a system prompt may hold commas.
_NEXT_SETTING = re.compile(r",(?=\w+=)")


def parse_variant(text: str) -> dict[str, str]:
    model, *variant = re.split(r"@(?=\w+=)", text.strip(), maxsplit=1)
    fields = {"model": model}
    for setting in _NEXT_SETTING.split(variant[0]) if variant else ():
        key, _, value = setting.partition("=")
        if key not in SETTINGS:
            raise ValueError(f"'{key}' is not a setting; use one of {', '.join(SETTINGS)}")
        fields[key] = value
    return fields


def spell_variant(
    fields: Mapping[str, object], shown: Mapping[str, Mapping[str, str]] | None = None
) -> str:
    """System prompts and addresses are as `shown`, or else short hashes that can be shared."""

    def spell(key: str, value: object) -> str:
        if key in ("system", "endpoint"):
            return shown[key][str(value)] if shown else f"#{digest(value)[:4]}"
        if isinstance(value, float):
            return f"{value:g}"
        return {True: "on", False: "off"}[value] if isinstance(value, bool) else str(value)

    settings = ",".join(f"{key}={spell(key, fields[key])}" for key in SETTINGS if key in fields)
    return f"{fields['model']}@{settings}" if settings else str(fields["model"])
