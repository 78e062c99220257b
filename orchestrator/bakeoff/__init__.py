"""Find out which local LLM to run on your machine, for your prompts."""

from bakeoff.python_api.blocking import blocking as _blocking
from bakeoff.python_api.functions import (
    answers_async,
    compare_async,
    export_async,
    grade_async,
    history_async,
    regrade_async,
    report_async,
    run_async,
)
from bakeoff.records.comparison import Comparison
from bakeoff.records.errors import BakeoffError, InputError, NotFoundError, OutsideError
from bakeoff.records.history import RunSummary
from bakeoff.records.plan import Entrant, Judge, Needs, Weights
from bakeoff.records.report import EntrantReport, Report
from bakeoff.records.version import __version__

__all__ = [
    "BakeoffError",
    "Comparison",
    "Entrant",
    "EntrantReport",
    "InputError",
    "Judge",
    "Needs",
    "NotFoundError",
    "OutsideError",
    "Report",
    "RunSummary",
    "Weights",
    "__version__",
    "answers",
    "answers_async",
    "compare",
    "compare_async",
    "export",
    "export_async",
    "grade",
    "grade_async",
    "history",
    "history_async",
    "regrade",
    "regrade_async",
    "report",
    "report_async",
    "run",
    "run_async",
]

answers = _blocking(answers_async)
compare = _blocking(compare_async)
export = _blocking(export_async)
grade = _blocking(grade_async)
history = _blocking(history_async)
regrade = _blocking(regrade_async)
report = _blocking(report_async)
run = _blocking(run_async)
