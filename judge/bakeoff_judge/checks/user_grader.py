"""The user's own Python function as a check. It runs unguarded, so only its owner may name it."""

import inspect
import runpy
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from numbers import Real
from pathlib import Path
from typing import Any

from bakeoff_judge.checks.base import Finding, shorten
from bakeoff_judge.checks.limits import CannotGrade
from bakeoff_judge.checks.spec import FunctionCheck
from bakeoff_judge.errors import InputError
from bakeoff_judge.record import digest
from bakeoff_judge.suite import Case, Suite

Function = Callable[..., object]
_ANSWER = ("answer", "reply", "response", "output", "text")
_OF_CASE = ("id", "prompt", "system", "category", "expected", "reference")


class Grader:
    def __init__(self, source: str | Function) -> None:
        """`source` is the function, or FILE.py:FUNCTION."""
        function = _loaded(source) if isinstance(source, str) else source
        self._function = function
        name = getattr(function, "__name__", type(function).__name__)
        self._check = FunctionCheck(name=shorten(name, 300), digest=digest(_code(function))[:16])
        self._parameters = _parameters(function, name)

    def applied_to(self, suite: Suite) -> Suite:
        """The function takes the place of every check, and of the judge."""
        cases = tuple(case.model_copy(update={"checks": (self._check,)}) for case in suite.cases)
        return Suite.model_construct(**{**dict(suite), "cases": cases, "built_in": False})

    def finding(self, case: Case, answer: str) -> Finding:
        fields = case.model_dump(mode="json", exclude={"checks"})
        known = fields | {"answer": answer, "case": fields}
        try:
            outcome: Any = self._function(*(known[name] for name in self._parameters))
        except AssertionError as error:
            return Finding(str(error) or "a failed assertion")
        except (Exception, SystemExit) as error:  # noqa: BLE001 - its fault, and not the model's.
            raise CannotGrade(f"{self._check.name} raised {shorten(repr(error), 200)}") from None
        grade, why = outcome if isinstance(outcome, tuple) and len(outcome) == 2 else (outcome, "")
        # NumPy's booleans are no numbers until they are unwrapped.
        grade = grade.item() if getattr(grade, "shape", None) == () else grade
        if grade is None:
            raise CannotGrade(str(why or f"{self._check.name} gave no grade"))
        if not (isinstance(grade, Real) and 0 <= float(grade) <= 1):
            raise CannotGrade(
                f"{self._check.name} gave {shorten(repr(grade))}; "
                "return True, False or a number from 0 to 1"
            )
        share = float(grade)
        return Finding(None if share == 1 else str(why or f"a grade of {grade}"), share)


def require_grader(suite: Suite | None, grader: Grader | None) -> None:
    checks = (check for case in (suite.cases if suite else ()) for check in case.checks)
    if not grader and (found := next((c for c in checks if isinstance(c, FunctionCheck)), None)):
        raise InputError(
            f"These cases are graded by a Python function, which is never stored; on the command "
            f"line, give it again as --grader FILE.py:{found.name}."
        )


def _loaded(source: str) -> Function:
    file, _, name = source.rpartition(":")
    path = Path(file).expanduser()
    if not (name.isidentifier() and path.suffix == ".py"):
        raise InputError(f"The grader '{source}' is not FILE.py:FUNCTION; name both.")
    if not path.is_file():
        raise InputError(f"There is no file {path}; check the grader's path.")
    # As when it is run as a script, it may import what lies beside it.
    sys.path.append(str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):
            names = runpy.run_path(str(path), run_name=path.stem)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - any fault of the user's file.
        raise InputError(f"{path.name} fails with {shorten(repr(error), 200)}; mend it.") from None
    if not callable(function := names.get(name)):
        raise InputError(f"{path.name} has no function '{name}'; name one that it defines.")
    loaded: Function = function
    return loaded


def _parameters(function: Any, name: str) -> list[str]:
    """By their names. With other names, the first is the answer and the second the case."""
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise InputError(f"The grader {name} must be a plain function, and not async.")
    wanted = []
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind not in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            break
        if parameter.name in (*_OF_CASE, "case"):
            wanted.append(parameter.name)
        elif parameter.name in _ANSWER or place == 0:
            wanted.append("answer")
        elif parameter.default is not parameter.empty:
            break
        elif wanted == ["answer"]:
            wanted.append("case")
        else:
            raise InputError(
                f"The grader {name} takes '{parameter.name}'; name its parameters from answer, "
                f"case, {', '.join(_OF_CASE)}."
            )
    if "answer" not in wanted:
        raise InputError(f"The grader {name} does not take the answer; add a parameter `answer`.")
    return wanted


def _code(function: Function) -> str:
    """Typed at a prompt, a function has no source."""
    with suppress(OSError, TypeError):
        return inspect.getsource(function)
    return getattr(function, "__qualname__", "")
