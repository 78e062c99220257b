"""Runs a program and its tests in a Monty worker: no files, no network, bounded time and memory."""

import ast
import sys
from typing import TYPE_CHECKING

from bakeoff_judge.checks.base import quote, shorten
from bakeoff_judge.checks.limits import CannotGrade
from bakeoff_judge.checks.running.python.bridge import SUPPORT, bridge
from bakeoff_judge.checks.running.python.extract import (
    Task,
    bound_names,
    find_program,
    needed_by,
    parse,
    require_valid,
)
from bakeoff_judge.checks.running.python.gaps import Gaps

if TYPE_CHECKING:
    from pydantic_monty import MontyRuntimeError, MontySession

CPU_SECONDS = 4.0
MEMORY_BYTES = 128 * 2**20
WALL_SECONDS = 120.0
RECURSION_DEPTH = 5_000


def code_problem(task: Task, reply: str) -> str | None:
    """What went wrong, or None if the tests pass."""
    from pydantic_monty import MontyError

    tests = _tests(task)
    try:
        program = needed_by(tests, find_program(task, reply))
        defined = {name for statement in program for name in bound_names(statement)}
        if not program or (task.entry_point and task.entry_point not in defined):
            return f"no such code in {quote(reply.strip())}"
        require_valid(program)
        gaps = Gaps(program + tests.body)
        code, test_code = bridge(program), bridge(tests.body)
    except SyntaxError as error:
        if sys.version_info < (3, 12) and _is_newer_syntax(error):
            raise CannotGrade(
                "the code has f-strings that need bakeoff to run on Python 3.12"
            ) from None
        return f"a syntax error: {error.msg} in {quote((error.text or '').strip())}"
    except RecursionError:
        raise CannotGrade("the code is nested too deeply to be read") from None
    try:
        return _run(code, test_code, gaps)
    except (MontyError, OSError, RuntimeError) as error:
        raise CannotGrade(f"the sandbox failed: {shorten(str(error), 160)}") from None


def _is_newer_syntax(error: SyntaxError) -> bool:
    return error.msg.startswith(("f-string: unmatched", "f-string: expecting", "f-string expr"))


def _tests(task: Task) -> ast.Module:
    """The tests, with a call to each test function that they only define."""
    try:
        tests = parse(task.tests)
    except SyntaxError as error:
        raise CannotGrade(f"the tests have a syntax error on line {error.lineno}") from None
    used = {node.id for node in ast.walk(tests) if isinstance(node, ast.Name)}
    for node in list(tests.body):
        if isinstance(node, ast.FunctionDef) and node.name not in used:
            if node.name == "check" and task.entry_point:
                tests.body += parse(f"check({task.entry_point})").body
            elif node.name.startswith("test") and not node.args.args:
                tests.body += parse(f"{node.name}()").body
    if all(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in tests.body):
        raise CannotGrade("the tests never run; add assertions, or name the entry_point")
    return tests


def _run(code: str, tests: str, gaps: Gaps) -> str | None:
    from pydantic_monty import Monty, MontyRuntimeError

    # A worker starts in milliseconds, and a fresh one leaves no process or memory behind.
    with (
        Monty(
            execution_clock="cpu" if sys.platform == "linux" else "wall",
            request_timeout=WALL_SECONDS,
            max_processes=1,
        ) as pool,
        pool.checkout(
            limits={
                "max_feed_duration_secs": CPU_SECONDS,
                "max_memory": MEMORY_BYTES,
                "max_recursion_depth": RECURSION_DEPTH,
            },
            os_policy={"sleep": "zero", "random_start": {"seed": 0}},
        ) as session,
    ):
        session.feed_run(SUPPORT)
        worker = session.worker_pid
        try:
            session.feed_run(f"{code}\n{tests}\nNone", print_callback=lambda *_: None)
        except MontyRuntimeError as error:
            return _explain(error, session, worker, gaps, tests)
    return None


def _explain(
    error: "MontyRuntimeError", session: "MontySession", worker: int | None, gaps: Gaps, tests: str
) -> str:
    kind, message = type(error.exception()).__name__, error.display("msg")
    frames = error.traceback()
    # Monty's own stack, used by map and sorted, is far shallower than the limit.
    is_shallow = kind == "RecursionError" and len(frames) < 1_000
    if is_shallow or gaps.explains(kind, message):
        raise CannotGrade(f"the sandbox cannot run this code: {kind}: {shorten(message, 160)}")
    if kind == "TimeoutError":
        if _cpu_seconds(worker) < CPU_SECONDS / 2:
            raise CannotGrade("the machine was too busy to run this code in time")
        return f"no result after {CPU_SECONDS:g} s of CPU time"
    if kind == "MemoryError":
        return f"a need for over {MEMORY_BYTES >> 20} MB of memory"
    for caught, caught_kind in session.feed_run("_caught").items():
        if gaps.explains(str(caught_kind), str(caught)):
            raise CannotGrade(f"the sandbox cannot run this code: {shorten(str(caught), 160)}")
    if feature := gaps.silent(kind):
        raise CannotGrade(f"the sandbox cannot run this code: it lacks {feature}")
    lines = [line for frame in frames if (line := (frame.source_line or "").strip()) in tests]
    return f"{kind}: {shorten(message, 160)}" + (f" at {quote(lines[-1])}" if lines else "")


def _cpu_seconds(pid: int | None) -> float:
    """Outside Linux the limit is by the clock, which a busy machine can run down."""
    import psutil

    try:
        return sum(psutil.Process(pid).cpu_times()[:2])
    except psutil.Error:
        return 0
