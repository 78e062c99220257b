"""How the time and memory of reading a suite grow from 500 to 5,000 cases.

python benchmarks/reading.py
"""

import io
import json
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import pyarrow.parquet

from bakeoff_judge.importers.reading import ColumnChoice, read_suite

SIZES = (500, 5_000)
TEAMS = ("billing", "shipping", "returns")


def lines(row: Callable[[int], Any]) -> Callable[[int], bytes]:
    return lambda size: "\n".join(json.dumps(row(n)) for n in range(size)).encode()


def quiz(n: int) -> dict[str, Any]:
    choices = [f"option {n + k}" for k in range(4)]
    return {
        "context": "A passage. " * 30,
        "question": f"Which {n}?",
        "choices": choices,
        "answer": 1,
    }


def exchange(n: int) -> dict[str, Any]:
    turns = [
        {"role": role, "content": f"Order {n}. " * 9} for role in ("user", "assistant", "user")
    ]
    tool = {"type": "function", "function": {"name": "look_up", "parameters": {"type": "object"}}}
    call = {"function": {"name": "look_up", "arguments": json.dumps({"order": n})}}
    reply = {"role": "assistant", "tool_calls": [call]}
    return {
        "request": {"messages": turns, "tools": [tool]},
        "response": {"choices": [{"message": reply}]},
    }


def sheet(size: int) -> bytes:
    rows = (f"Order {n} came to {n}.50 in all,{TEAMS[n % 3]},{n}.50" for n in range(size))
    return "\n".join(["text,team,total", *rows]).encode()


def parquet(size: int) -> bytes:
    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(map(quiz, range(size)))), data)
    return data.getvalue()


def promptfoo(size: int) -> bytes:
    tests = [{"vars": {"n": n}, "assert": [{"type": "contains", "value": n}]} for n in range(size)]
    return json.dumps({"prompts": ["Say {{n}}."], "tests": tests}).encode()


FILES = {
    "labels.csv": (sheet, ColumnChoice(expected_column="team")),
    "fields.csv": (sheet, ColumnChoice(fields=("team", "total"))),
    "options.jsonl": (lines(quiz), None),
    "options.parquet": (parquet, None),
    "answers.jsonl": (lines(lambda n: {"question": f"Who {n}?", "answers": ["a b", "c"]}), None),
    "log.jsonl": (lines(exchange), None),
    "promptfoo.json": (promptfoo, None),
}


def measure(name: str, size: int) -> str:
    make, columns = FILES[name]
    data = make(size)
    tracemalloc.start()
    read_suite(name, data, columns)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    start = time.process_time()
    read_suite(name, data, columns)
    return f"{time.process_time() - start:.2f} s, {peak / 1e6:.0f} MB"


if __name__ == "__main__":
    print("File", *(f"{size:,} cases" for size in SIZES), sep=" | ")
    for name in FILES:
        print(name, *(measure(name, size) for size in SIZES), sep=" | ", flush=True)
