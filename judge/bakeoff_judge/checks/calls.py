"""Grades the tool calls of an answer, and finds the scripted results that they get."""

import re
from collections.abc import Sequence
from typing import Any

from bakeoff_judge.checks.reading.arguments import difference
from bakeoff_judge.checks.reading.json_text import parse_json
from bakeoff_judge.checks.spec import NoToolCallCheck, ToolCallCheck, shorten
from bakeoff_judge.messages import ToolCall, ToolResult
from bakeoff_judge.suite import Case

CallCheck = ToolCallCheck | NoToolCallCheck
_CALL_MARKUP = re.compile(r"<\|?tool_calls?\|?>|\[TOOL_CALLS\]|<function=|<\|python_tag\|>")


def calls_problem(
    case: Case, reply: str, calls: Sequence[ToolCall]
) -> tuple[CallCheck, str] | None:
    """The check that fails, and what stands in its place. Calls may come in any order."""
    checks = [check for check in case.checks if isinstance(check, CallCheck)]
    wanted = [check for check in checks if isinstance(check, ToolCallCheck)]
    if not checks:
        return None
    as_text = _is_call_as_text(case, reply) and f"a call written as text: {reply.strip()}"
    if not wanted:
        found = describe_calls(calls) if calls else as_text
        return (checks[0], found) if found else None
    # More calls than checks cannot be right, so the rest need no reading.
    read = calls[: 2 * len(wanted) + 1]
    parsed = [(call, _arguments(call)) for call in read]
    problems = [[_call_problem(case, check, *each) for each in parsed] for check in wanted]
    paired = _pair([[n for n, problem in enumerate(row) if not problem] for row in problems])
    spare = [n for n in range(len(read)) if n not in paired]
    for index, check in enumerate(wanted):
        if index in paired.values():
            continue
        if not spare:
            none = f"only {describe_calls(calls)}" if calls else f"no call: {reply.strip()!r}"
            return check, as_text or none
        nearest = min(spare, key=lambda n: read[n].function.name != check.name)
        return check, str(problems[index][nearest])
    return (wanted[-1], f"that, and also {describe_calls([read[spare[0]]])}") if spare else None


def describe_calls(calls: Sequence[ToolCall]) -> str:
    return " and ".join(
        f"the call {shorten(str(call), 200)}"
        if call.function.name
        else f"a malformed call ({shorten(call.function.arguments, 200)})"
        for call in calls[:3]
    )


def take_result(case: Case, unused: list[ToolResult], call: ToolCall) -> ToolResult | None:
    """Removes the first result that is scripted for this call from `unused`."""
    given = _arguments(call)
    for result in unused:
        check = ToolCallCheck.model_construct(name=result.name, arguments=result.arguments)
        if not _call_problem(case, check, call, given):
            unused.remove(result)
            return result
    return None


def _arguments(call: ToolCall) -> object:
    try:
        return parse_json(call.function.arguments.strip() or "{}")
    except ValueError:
        return None


def _call_problem(case: Case, check: ToolCallCheck, call: ToolCall, given: object) -> str | None:
    if call.function.name != check.name:
        return describe_calls([call])
    if not isinstance(given, dict):
        return f"a malformed call, whose arguments are not a JSON object: {call}"
    tool = next((t.function for t in case.tools if t.function.name == check.name), None)
    schema = (tool and tool.parameters) or {}
    required, properties = schema.get("required"), _mapping(schema.get("properties"))
    for name in required if isinstance(required, list) else ():
        if isinstance(name, str) and name not in given:
            return f"no {name}"
    if check.arguments is not None:
        # Spelling out a default changes nothing.
        stated = {
            name: value
            for name, value in given.items()
            if name in check.arguments or value != _mapping(properties.get(name)).get("default")
        }
        if problem := difference(check.arguments, stated, check.ignore_punctuation):
            return problem
    for name, value in () if check.ignore_punctuation else given.items():
        allowed = _mapping(properties.get(name)).get("enum")
        if isinstance(allowed, list) and value is not None and value not in allowed:
            return difference({"$one_of": allowed}, value, path=name) or (
                f"{name} = {value!r}, which the tool spells otherwise"
            )
    return None


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _pair(fitting: list[list[int]]) -> dict[int, int]:
    """The most calls that can each have a check of their own, as the check's index by call."""
    paired: dict[int, int] = {}

    def place(check: int, tried: set[int]) -> bool:
        for call in fitting[check]:
            if call not in tried:
                tried.add(call)
                if call not in paired or place(paired[call], tried):
                    paired[call] = check
                    return True
        return False

    for check in range(len(fitting)):
        place(check, set())
    return paired


def _is_call_as_text(case: Case, reply: str) -> bool:
    """A server passes on as text what it cannot read as a call."""
    named = re.findall(r'"name"\s*:\s*"([^"]{1,300})"\s*,\s*"(?:arguments|parameters)"', reply)
    offered = {tool.function.name for tool in case.tools}
    return bool(_CALL_MARKUP.search(reply)) or not offered.isdisjoint(named)
