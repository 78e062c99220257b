"""The suite for tool calling, from `tools.toml`."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from bakeoff_judge.suite import Case
from bakeoff_judge.suites.tasks import BRIEF
from bakeoff_judge.suites.toolbox import TOOLS

SYSTEM = (
    "Today is Monday 2 March 2026. Use the tools where they are needed, and make calls that do "
    "not depend on each other together. Never make up a value: if one is missing, ask for it."
)


def cases() -> Iterator[Case]:
    written = tomllib.loads(files(__package__).joinpath("tools.toml").read_text("utf-8"))
    for category, entries in written.items():
        for name, entry in entries.items():
            yield _case(f"tools-{name}", category, entry)


def _case(case_id: str, category: str, entry: dict[str, Any]) -> Case:
    calls = [({"name": name, "arguments": given}, more) for name, given, *more in entry["calls"]]
    checks = [{"type": "tool_call", **call} for call, _ in calls] or [{"type": "no_tool_call"}]
    if says := entry.get("says"):
        checks.append({"type": "contains", "value": says, "mode": "any", "whole_words": True})
    turns = [*entry.get("before", ()), entry["prompt"]]
    return Case.model_validate(
        {
            "id": case_id,
            "category": category,
            "system": SYSTEM,
            "messages": [
                {"role": ("user", "assistant")[place % 2], "content": text}
                for place, text in enumerate(turns)
            ],
            "tools": [TOOLS[name] for name in entry["tools"].split()],
            "tool_results": [call | {"content": more[0]} for call, more in calls if more],
            "checks": checks,
            "max_tokens": BRIEF,
        }
    )
