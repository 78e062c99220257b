"""`--system-file`: each model enters once for each file, and is named after it."""

from collections.abc import Sequence
from pathlib import Path

from bakeoff.app.files import name_of, read_text
from bakeoff.records.errors import InputError
from bakeoff.records.plan import LOGGED, MAX_SYSTEM_CHARS, Entrant


def once_per_file(entrants: Sequence[Entrant], paths: Sequence[Path]) -> list[Entrant]:
    """One with a system prompt of its own keeps it, and a log's replies are as they were."""
    files: dict[str, Path] = {}
    for path in paths:
        prompt = read_text(path.expanduser()).strip()
        if len(prompt) > MAX_SYSTEM_CHARS:
            raise InputError(f"{path} holds over {MAX_SYSTEM_CHARS:,} characters; shorten it.")
        if prompt in files:
            raise InputError(f"{files[prompt]} and {path} hold the same prompt; keep one.")
        files[prompt] = path

    def variants(entrant: Entrant) -> list[Entrant]:
        if not files or entrant.system is not None or entrant.logged or entrant.model == LOGGED:
            return [entrant]
        return [
            entrant.model_copy(update={"system": prompt, "system_name": _name(path)})
            for prompt, path in files.items()
        ]

    return [variant for entrant in entrants for variant in variants(entrant)]


def _name(path: Path) -> str:
    return "".join(filter(str.isprintable, Path(name_of(path)).stem))[:100] or "file"
