"""CSV files that Excel opens as UTF-8, in which no text is a formula."""

import csv
import io
from collections.abc import Iterable, Iterator

from bakeoff.records.answers import CaseDetail
from bakeoff.records.report import EntrantReport, Report, SuitePick
from bakeoff.reports.metric_columns import ENTRANT, Metric, read
from bakeoff_judge.grades import CRITERIA

# Excel holds 32,767 UTF-16 units in a cell, and spills the rest into the rows below.
_MAX_CELL_UNITS = 32_700


def columns(*specs: Metric | str) -> dict[str, str]:
    """By heading, the key of its field. A string holds words, each `key` or `heading=key`."""
    pairs = (word.rpartition("=") for spec in specs for word in _words(spec))
    return {heading or key.rpartition(".")[2]: key for heading, _, key in pairs}


def _words(spec: Metric | str) -> list[str]:
    if isinstance(spec, str):
        return spec.split()
    name, mark, unit = spec.key.partition("_")
    ends = [
        f"{name}_{end}{mark}{unit}={spec.bounds}.{end}" for end in ("low", "high") if spec.bounds
    ]
    return [] if spec.csv == "" else [f"{spec.csv or ''}={spec.key}", *ends]


_ANSWER = columns(
    "entrant grade check.passed stars",
    *(f"judge_{name}=judgement.marks.{name}" for name in CRITERIA),
    "flags tokens wait_s answer=text thinking check_reason=check.reason",
    "judge_reason=judgement.reason failure=failure.message",
)
_CASE = columns("case_id category prompt reference grading")
_CLOSENESS = columns(
    "closeness.reference closeness.within closeness=closeness.outcome closeness.difference",
    "difference_low=closeness.low difference_high=closeness.high",
)
_ANSWER_COLUMNS = [*_CASE, *_ANSWER, "run_id"]


def entrants_csv(report: Report) -> bytes:
    fields = columns(
        "rank name model status verdict",
        *ENTRANT.values(),
        # Always empty here, but scripts may expect it.
        "usable_ctx=",
        "serving.options.num_ctx serving.model.quantization serving.model.digest",
        "serving.runtime serving.server_version reason disqualified",
    )
    categories = [category.name for category in report.entrants[0].categories]
    parts = list(dict.fromkeys(name for each in report.entrants for name in _by_part(each)))
    nearness = _CLOSENESS if report.reference else {}

    def row(entrant: EntrantReport) -> list[object]:
        return [
            *values(entrant, fields),
            entrant.name == report.recommendation.pick,
            " ".join(caution.message for caution in entrant.warnings),
            *(category.score for category in entrant.categories),
            report.id,
            entrant.broken_limit,
            entrant.serving and float(entrant.serving.options.temperature),
            *report.weights.model_dump().values(),
            *values(entrant, nearness),
            *(figure for suite in report.suites for figure in _in_suite(entrant, suite)),
            *map(_by_part(entrant).get, parts),
        ]

    headings = [*fields, "recommended", "warnings", *(f"category: {n}" for n in categories)]
    headings += ["run_id", "broken_limit", "temperature"]
    headings += [f"weight_{part}" for part in type(report.weights).model_fields]
    headings += nearness
    for suite in report.suites:
        headings += [f"quality: {suite.name}", f"recommended: {suite.name}"]
    return write(headings + parts, map(row, report.entrants))


def _by_part(entrant: EntrantReport) -> dict[str, float]:
    labels = (label for confusion in entrant.confusions for label in confusion.labels)
    scores = {f"field: {field.name}": field.score for field in entrant.fields}
    return scores | {f"recall: {label.name}": label.recall for label in labels}


def _in_suite(entrant: EntrantReport, suite: SuitePick) -> tuple[float | None, bool]:
    quality = next(each.quality for each in suite.entrants if each.name == entrant.name)
    return quality, entrant.name == suite.recommendation.pick


def answer_rows(run_id: str, cases: Iterable[CaseDetail]) -> Iterator[dict[str, object]]:
    for case in cases:
        for answer in case.answers:
            if "not_asked" not in answer.flags:
                cells = [*values(case, _CASE), *values(answer, _ANSWER), run_id]
                yield dict(zip(_ANSWER_COLUMNS, cells, strict=True))


def answers_csv(report: Report, cases: Iterable[CaseDetail]) -> bytes:
    return write(_ANSWER_COLUMNS, (list(row.values()) for row in answer_rows(report.id, cases)))


def values(record: object, keys: dict[str, str]) -> list[object]:
    return [read(record, key) if key else None for key in keys.values()]


def write(headings: list[str], rows: Iterable[list[object]]) -> bytes:
    content = io.BytesIO()
    # Without the byte-order mark, Excel reads the file in the system's legacy encoding.
    text = io.TextIOWrapper(content, encoding="utf-8-sig", newline="", write_through=True)
    writer = csv.writer(text)
    writer.writerow(map(_cell, headings))
    writer.writerows(map(_cell, row) for row in rows)
    return content.getvalue()


def _cell(value: object) -> object:
    match value:
        case bool():
            return str(value).lower()
        case float():
            return round(value, 6)
        case tuple():
            return " ".join(value)
        case str():
            if len(units := value.encode("utf-16-le")) > 2 * _MAX_CELL_UNITS:
                value = units[: 2 * _MAX_CELL_UNITS].decode("utf-16-le", "ignore") + " [cut]"
            live = value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value[:1] in ("\t", "\r")
            return f"'{value}" if live else value
    return value
