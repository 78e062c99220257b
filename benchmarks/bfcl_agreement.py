"""How often our grade of a tool call is that of BFCL's own checker.

python -m venv /tmp/bfcl && /tmp/bfcl/bin/pip install --no-deps bfcl-eval==2026.3.23
python -m benchmarks.bfcl_agreement /tmp/bfcl

Each key that the package holds gives a right answer, and that answer changed in each of several
ways. The package is only read from that folder, so it needs none of its dependencies.
"""

import argparse
import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.importers.reading import read_suite
from bakeoff_judge.messages import FunctionCall, ToolCall

CATEGORIES = (
    *("simple_python", "multiple", "parallel", "parallel_multiple"),
    *("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple"),
)
Calls = list[tuple[str, dict[str, Any]]]
Checker = Callable[[list[Any], Calls, list[Any], str], dict[str, Any]]


def load_checker(site: Path) -> Checker:
    sys.path.append(str(site))
    # Its table of models imports every provider's library. The checker reads one flag from it.
    flag = defaultdict(lambda: SimpleNamespace(underscore_to_dot=True))  # type: ignore[var-annotated]
    table: Any = SimpleNamespace(MODEL_CONFIG_MAPPING=flag)
    sys.modules["bfcl_eval.constants.model_config"] = table
    module = import_module("bfcl_eval.eval_checker.ast_eval.ast_checker")

    def check(tools: list[Any], calls: Calls, key: list[Any], category: str) -> dict[str, Any]:
        answer = [{name: given} for name, given in calls]
        return dict(module.ast_checker(tools, answer, key, module.Language.PYTHON, category, "m"))

    return check


def drawn(value: Any, dice: random.Random) -> Any:
    """One of the answers that a key allows."""
    if isinstance(value, dict):
        chosen = {n: dice.choice(o) if isinstance(o, list) and o else o for n, o in value.items()}
        return {name: drawn(option, dice) for name, option in chosen.items() if option != ""}
    return [drawn(item, dice) for item in value] if isinstance(value, list) else value


def changed(value: Any) -> Any:
    match value:
        case bool():
            return not value
        case int() | float():
            return value + 1
        case list():
            return [*value[:-1], changed(value[-1])] if value else [1]
        case dict():
            return {name: changed(inner) for name, inner in value.items()}
    return f"{value}x"


def answers(key: list[Any], dice: random.Random) -> Iterator[tuple[str, Calls]]:
    right = [(n.replace(".", "_"), drawn(a, dice)) for call in key for n, a in call.items()]
    (name, given), *rest = dice.sample(right, len(right))

    def with_arguments(arguments: dict[str, Any]) -> Calls:
        return [(name, arguments), *rest]

    yield "right", right
    yield "another name", [(f"{name}2", given), *rest]
    yield "a call missing", rest
    yield "a call twice", [*right, (name, given)]
    yield "an extra argument", with_arguments(given | {"verbose_output": True})
    if rest:
        yield "reversed", right[::-1]
    if not given:
        return
    one = dice.choice(sorted(given))
    yield "an argument missing", with_arguments({n: v for n, v in given.items() if n != one})
    yield "another value", with_arguments(given | {one: changed(given[one])})
    other_type = [given[one]] if isinstance(given[one], str) else json.dumps(given[one])
    yield "another type", with_arguments(given | {one: other_type})
    if isinstance(given[one], str):
        yield "capitals and a full stop", with_arguments(given | {one: f"{given[one].upper()}."})


def rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("venv", type=Path, help="where bfcl-eval is installed")
    package = next(parser.parse_args().venv.glob("**/site-packages/bfcl_eval"))
    theirs, dice = load_checker(package.parent), random.Random(1)
    tried: Counter[str] = Counter()
    differed: Counter[str] = Counter()
    for category in CATEGORIES:
        path = package / "data" / f"BFCL_v4_{category}.json"
        key_path = path.parent / "possible_answer" / path.name
        cases = read_suite(path.name, path.read_bytes(), keys=key_path.read_bytes()).cases
        for case, row, key_row in zip(cases, rows(path), rows(key_path), strict=True):
            key = key_row["ground_truth"]
            for kind, calls in answers(key, dice):
                verdict = theirs(row["function"], deepcopy(calls), key, category)
                made = [FunctionCall(name=n, arguments=json.dumps(a)) for n, a in calls]
                ours = grade_answer(case, "", [ToolCall(function=call) for call in made])
                tried[kind] += 1
                if ours.passed != verdict["valid"]:
                    differed[kind] += 1
                    why = verdict["error"] if ours.passed else ours.reason
                    print(
                        f"{case.id}, {kind}: only {'we pass' if ours.passed else 'BFCL passes'} it"
                    )
                    print(f"    {str(why)[-400:]}")
    for kind, count in tried.items():
        print(f"{kind:26} {count - differed[kind]:6,} of {count:,}")
    agreed = tried.total() - differed.total()
    print(f"Agreed on {agreed:,} of {tried.total():,} ({agreed / tried.total():.2%})")


if __name__ == "__main__":
    main()
