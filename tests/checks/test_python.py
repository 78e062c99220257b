import signal
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.checks.running.python import sandbox
from bakeoff_judge.suite import Case

RIGHT = "def double(x):\n    return x * 2\n"
PRELUDE = 'import math\n\ndef one():\n    return 1\n\ndef double(x):\n    """Twice x."""\n'
# One program a line, with ⏎ for its line breaks. Each leaves its result in `r`.
IDIOMS = Path(__file__).with_name("idioms.txt").read_text(encoding="utf-8").splitlines()


def grade(answer, tests="assert double(2) == 4", entry_point="double", prelude=""):
    check = {"type": "python", "tests": tests, "entry_point": entry_point, "prelude": prelude}
    return grade_answer(Case(prompt="Write double.", checks=[check]), answer)


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr(sandbox, "CPU_SECONDS", 0.3)


@pytest.mark.parametrize(
    "answer",
    [
        RIGHT,
        f"Here's the code:\n```python\n{RIGHT}```\nIt's simple.",
        f"Here's the code:\n\n{RIGHT}\nIt's simple, isn't it?\n  - It doubles.",
        f"```python\n{RIGHT}",
        f"{RIGHT}```\nDone.",
        f"```Python\n{RIGHT}```\nUse:\n```python\n>>> double(2)\n4\n```\n```bash\npython a.py\n```",
        f"```python\n{RIGHT}\nx = int(input())\nprint(double(x))\nassert double(1) == 3\n```",
        f"```python\nimport doctest\n{RIGHT}\nif __name__ == '__main__':\n    doctest.run()\n```",
        f"```python\ndef double(x):\n    return x\n```\nOops:\n```python\n{RIGHT}```",
        f"```python\n{RIGHT}```\nYou can also write:\n\n```python\ndouble = lambda x: x\n```",
        f"```python\ndouble = lambda x: x\n```\nAnother try, with the fix:\n```python\n{RIGHT}```",
        f"```python\n{RIGHT}```\nOr:\n```python\ndef double(x):\n    return (x +",
        "```python\nK = {}\nfor n in range(9): K[n] = n * 2\n```\n```python\ndouble = K.get\n```",
        "1. Write:\n   ```python\n   def double(x):\n       return x * 2\n   ```",
        "import time\ndef double(x: List[int]) -> int:\n    time.sleep(999)\n    return x * 2",
    ],
)
def test_right_code_passes_however_it_is_presented(answer):
    result = grade(answer)
    assert result.passed, result.reason


@pytest.mark.parametrize(
    "answer",
    [
        "    y = math.floor(x)\n    return y * 2 * one()\n",
        "y = x\nreturn y * 2",
        "y = x\n    return y * 2",
        "```python\n    return x * 2\n```",
        "Here is the body:\n\n    return x * 2\n\nThat is all.",
        "def double(x):\n    return (one() + one()) * x",
    ],
)
def test_a_completion_may_be_only_the_body_and_use_the_prompts_helpers(answer):
    result = grade(answer, "def check(candidate):\n    assert candidate(2) == 4", prelude=PRELUDE)
    assert result.passed, result.reason


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return x * 3", "assert 6 == 4"),
        ("return x *", "syntax error"),
        ("return y * 2", "NameError"),
        ("return math.floor(x * 2)", "NameError"),
        ("return x + '2'", "TypeError"),
        ("return [].push(x)", "AttributeError"),
        ("return [].append(x, x)", "TypeError"),
        ("return int(input()) * 2", "input"),
        ("yield x * 2", "AssertionError"),
        ("return double()", "TypeError"),
        ("import math; return math.double(x)", "AttributeError"),
        ("import doubling", "ModuleNotFoundError"),
        ("return len(map(str, range(4)))", "TypeError"),
        ("return list(set([4, 1]))[0]", "assert 1 == 4"),
        ("raise NotImplementedError", "NotImplementedError"),
        ("raise SystemExit", "SystemExit"),
        ("return double(x)", "RecursionError"),
        ("while True: pass", "CPU time"),
        ("while True: print(x)", "CPU time"),
        ("return [0] * 10**10", "memory"),
    ],
)
def test_wrong_code_is_wrong_and_the_reason_is_named(body, reason, short_limit):
    result = grade(f"def double(x):\n    {body}")
    assert result.passed is False, result.reason
    assert reason in result.reason


def test_a_reply_with_no_code_fails():
    assert grade("Just double it.").passed is False


def test_tests_that_are_only_defined_are_run_or_named():
    assert grade(RIGHT, "def test_it():\n    assert double(2) == 5").passed is False
    assert grade(RIGHT, "def verify(f):\n    assert f(2) == 5").passed is None
    assert grade(RIGHT, "assert (").passed is None


def test_code_reaches_no_file(tmp_path):
    secret, written = tmp_path / "four.txt", tmp_path / "written.txt"
    secret.write_text("4")
    assert not grade(f"def double(x):\n    return int(open({str(secret)!r}).read())").passed
    assert not grade(f"def double(x):\n    return open({str(written)!r}, 'w').write('abcd')").passed
    assert not written.exists()


def test_no_right_program_is_graded_wrong_and_most_are_run(short_limit):
    results = {}
    for idiom in IDIOMS:
        code, names = idiom.replace("⏎", "\n"), {}
        depth = sys.getrecursionlimit()
        with warnings.catch_warnings(action="ignore"):
            exec(code, names)
        sys.setrecursionlimit(depth)
        results[idiom] = grade(code, f"assert repr(r) == {repr(names['r'])!r}", entry_point=None)
    assert {idiom: r.reason for idiom, r in results.items() if r.passed is False} == {}
    assert sum(result.passed is True for result in results.values()) >= 93


@pytest.mark.skipif(sys.platform == "win32", reason="stops a process with a signal")
def test_time_that_the_worker_spends_waiting_for_a_cpu_is_not_a_timeout(monkeypatch):
    monkeypatch.setattr(sandbox, "CPU_SECONDS", 1.0)
    workers = set(psutil.Process().children())
    stopped = threading.Event()

    def starve():
        while not (new := set(psutil.Process().children()) - workers):
            time.sleep(0.002)
        time.sleep(0.03)
        worker = new.pop()
        worker.send_signal(signal.SIGSTOP)
        time.sleep(1.3)
        stopped.set()
        worker.send_signal(signal.SIGCONT)

    threading.Thread(target=starve, daemon=True).start()
    result = grade("def double(x):\n    for _ in range(3_000_000): pass\n    return x * 2")
    assert stopped.is_set()
    assert result.passed is not False, result.reason


def test_threads_grade_side_by_side_and_leave_no_worker():
    before = set(psutil.Process().children())
    answers = [f"def double(x):\n    return x * {factor}" for factor in (2, 3) * 8]
    with ThreadPoolExecutor(4) as pool:
        assert [result.passed for result in pool.map(grade, answers)] == [True, False] * 8
    assert set(psutil.Process().children()) <= before
