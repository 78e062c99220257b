"""What a Python caller may pass, and how it becomes a plan."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from typing import Any, Literal, Protocol, TypedDict

from bakeoff.app.files import named_or_read, unused_parts
from bakeoff.records.errors import InputError
from bakeoff.records.plan import Cap, Judge, Mode, Needs, Pick, RuntimeChoice, Sweep, Weights
from bakeoff.records.report import Report
from bakeoff_judge.importers.reading import ColumnChoice, suite_from_rows
from bakeoff_judge.suite import Suite


class DataFrame(Protocol):
    """Of pandas, Polars or Arrow."""

    @property
    def columns(self) -> Any: ...


Rows = Iterable[Mapping[str, Any] | str] | DataFrame
SuiteSource = str | PathLike[str] | Suite | Rows
_FILE_NAME = re.compile(r"[^\s?]+\.(csv|tsv|jsonl?|ya?ml|toml|txt|xlsx|parquet)(:\S+)?", re.I)
# A report, or a run's id, the start of one, or "last".
RunName = Report | str


class Columns(TypedDict, total=False):
    """How a file or rows are read."""

    template: str
    prompt_column: str
    expected_column: str
    id_column: str
    fields: Sequence[str]


class PlanFields(Columns, total=False):
    speed_only: bool
    sweep: Sweep | Mapping[str, Any] | None
    runtime: RuntimeChoice
    endpoint: str | None
    mode: Literal["auto"] | Mode
    judge: Judge | Mapping[str, Any] | str | None
    weights: Weights | Mapping[str, float]
    pick: Pick | None
    needs: Needs | Mapping[str, float | None]
    reference: str | None
    within: float | None
    max_tokens: int
    thinking_tokens: int
    growing_caps: Sequence[Cap] | None
    repeat: int
    baseline: RunName | PathLike[str] | None
    fail_under: float | None
    slots: int | None
    cache: bool
    until_sure: bool
    budget_s: float | None


def rows_of(rows: Rows) -> Iterable[Mapping[str, Any] | str]:
    import narwhals

    frame: Any = narwhals.from_native(rows, eager_only=True, pass_through=True)
    if isinstance(frame, narwhals.DataFrame):
        return frame.rows(named=True)
    if isinstance(frame, Mapping) or not isinstance(frame, Iterable):
        raise InputError(f"Give a name, a file, rows or a data frame, not a {type(rows).__name__}.")
    return frame


def suite_of(source: SuiteSource, columns: Mapping[str, object]) -> str | Suite:
    """A suite, or the name of one."""
    choice = ColumnChoice.model_validate(columns)
    if isinstance(source, Suite):
        return source
    if isinstance(source, str | PathLike):
        suite = named_or_read(fspath(source), choice)
    else:
        suite = suite_from_rows(rows_of(source), choice)
    for note in unused_parts(suite):
        warnings.warn(note, stacklevel=1)
    return suite


def suites_of(
    source: SuiteSource | Sequence[SuiteSource], columns: Mapping[str, object], names: set[str]
) -> object:
    """A plan's `suite`. A list holds suites, not rows, if any of it is plainly a suite."""

    def is_name(item: object) -> bool:
        return isinstance(item, str) and bool(names & {item, item.rpartition(":")[0]})

    def is_suite(item: object) -> bool:
        if isinstance(item, str):
            return is_name(item) or bool(_FILE_NAME.fullmatch(item))
        return isinstance(item, PathLike | Suite | list) or hasattr(item, "columns")

    listed: Any = source
    if not isinstance(source, list | tuple) or not any(map(is_suite, source)):
        return suite_of(listed, columns)
    return [each if is_name(each) else suite_of(each, columns) for each in listed]


def name_of(run: RunName | PathLike[str]) -> str:
    return run.id if isinstance(run, Report) else fspath(run)
