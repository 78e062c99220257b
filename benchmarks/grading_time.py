"""Whether grading grows in step with the number of cases, and how much memory it takes.

python benchmarks/grading_time.py
"""

import json
from collections.abc import Callable
from typing import Any

import psutil

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.suite import Suite

SIZES = (500, 5_000)
TABLES = "CREATE TABLE t (a, b); INSERT INTO t VALUES " + ", ".join(
    f"({n}, {n % 7})" for n in range(200)
)
SOURCES = "[HR-1] Leave is 25 days.\n[HR-2] Notice is 4 weeks.\n"
INVOICE = {"vendor": "Acme", "due": "2031-03-04", "paid": True}

# For each kind: case n's fields, and a right answer that is not spelt as its key is.
KINDS: dict[str, Callable[[int], tuple[dict[str, Any], str]]] = {
    "label": lambda n: ({"expected": f"team{n % 5}"}, f"It is for Team{n % 5}."),
    "fields": lambda n: (
        {"expected": INVOICE | {"total": n}},
        json.dumps({"vendor": "ACME", "due": "4 March 2031", "paid": "yes", "total": f"${n}.00"}),
    ),
    "abstains": lambda n: ({"checks": [{"type": "abstains"}]}, "The documents do not say."),
    "cites": lambda n: ({"checks": [{"type": "cites", "value": "HR-1"}]}, "25 days [HR-1]."),
    "sql": lambda n: (
        {"checks": [{"type": "sql", "value": f"SELECT b FROM t WHERE a < {n}", "setup": TABLES}]},
        f"SELECT b FROM t WHERE {n} > a ORDER BY b",
    ),
    "math": lambda n: ({"expected": rf"\frac{{x + {n}}}{{2}}"}, rf"\boxed{{x/2 + {n}/2}}"),
}


def family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children()]


def cpu_seconds(kind: str, size: int) -> float:
    rows = [KINDS[kind](n) for n in range(size)]
    cases = [{"prompt": f"{SOURCES}Case {n}?", **fields} for n, (fields, _) in enumerate(rows)]
    before = {each.pid: sum(each.cpu_times()[:2]) for each in family()}
    suite = Suite.model_validate({"name": kind, "cases": cases})
    for case, (_, answer) in zip(suite.cases, rows, strict=True):
        assert grade_answer(case, answer).passed, answer
    return sum(sum(each.cpu_times()[:2]) - before.get(each.pid, 0) for each in family())


def main() -> None:
    for kind in KINDS:
        cpu_seconds(kind, 20)
        times = ", ".join(f"{size:,} in {cpu_seconds(kind, size):.2f} s" for size in SIZES)
        memory = sum(each.memory_info().rss for each in family()) >> 20
        print(f"{kind}: {times} of CPU time; {memory} MB", flush=True)


if __name__ == "__main__":
    main()
