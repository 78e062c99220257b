"""CSV files that Excel opens as UTF-8, in which no text is a formula."""

import csv
import io
from collections.abc import Iterable, Iterator

from bakeoff.records.answers import CaseDetail
from bakeoff.records.report import EntrantReport, Report
from bakeoff_judge.grades import CRITERIA

# Excel holds 32,767 UTF-16 units in a cell, and spills the rest into the rows below.
_MAX_CELL_UNITS = 32_700


def _columns(*specs: str) -> dict[str, str]:
    """Each is `path` or `heading=path`; a path is attribute names joined by dots."""
    pairs = (column.rpartition("=") for spec in specs for column in spec.split())
    return {heading or path.rpartition(".")[2]: path for heading, _, path in pairs}


_ENTRANT = _columns(
    "rank name model status verdict",
    "score score_low=score_interval.low score_high=score_interval.high",
    "quality quality_low=quality_interval.low quality_high=quality_interval.high checks judge",
    "tps tps_low=tps_spread.low tps_high=tps_spread.high server_tps estimated",
    "ttft_ms ttft_low_ms=ttft_spread.low ttft_high_ms=ttft_spread.high first_answer_ms",
    "wait_s load_s memory_bytes gpu_share think thinking_tokens fit global_score",
    "counts.cases counts.graded counts.ungraded counts.failed counts.cut_off counts.reused",
    "seconds_per_right_answer=cost.seconds tokens_per_right_answer=cost.tokens",
    "joules_per_right_answer=cost.joules cost.joules_per_token cost.energy_source",
    *(f"judge_{name}=criteria.{name}" for name in CRITERIA),
    "sweep.usable_ctx serving.options.num_ctx serving.model.quantization serving.model.digest",
    "serving.runtime serving.server_version reason disqualified",
)
_STEP = _columns(
    "ctx prompt_tokens prefill_tps tps ttft_ms memory_bytes gpu_share planted recall problem"
)
_ANSWER = _columns(
    "entrant grade check.passed stars",
    *(f"judge_{name}=judgement.marks.{name}" for name in CRITERIA),
    "flags tokens wait_s answer=text thinking check_reason=check.reason",
    "judge_reason=judgement.reason failure=failure.message",
)
_CASE = _columns("case_id category prompt reference grading")


def entrants_csv(report: Report) -> bytes:
    if report.plan.sweep:
        return _steps_csv(report)
    categories = [category.name for category in report.entrants[0].categories]

    def row(entrant: EntrantReport) -> list[object]:
        return [
            *_values(entrant, _ENTRANT),
            entrant.name == report.recommendation.pick,
            " ".join(caution.message for caution in entrant.warnings),
            *(category.score for category in entrant.categories),
            report.id,
            entrant.broken_limit,
            entrant.serving and entrant.serving.options.temperature,
            *report.weights.model_dump().values(),
        ]

    headings = [*_ENTRANT, "recommended", "warnings", *(f"category: {n}" for n in categories)]
    headings += ["run_id", "broken_limit", "temperature"]
    headings += [f"weight_{part}" for part in type(report.weights).model_fields]
    return _write(headings, map(row, report.entrants))


def _steps_csv(report: Report) -> bytes:
    rows = (
        [each.name, each.model, *_values(step, _STEP), each.sweep.usable_ctx, report.id]
        for each in report.entrants
        if each.sweep
        for step in each.sweep.steps
    )
    return _write(["name", "model", *_STEP, "usable_ctx", "run_id"], rows)


def answers_csv(report: Report, cases: Iterable[CaseDetail]) -> bytes:
    rows = (
        [*_values(case, _CASE), *_values(answer, _ANSWER), report.id]
        for case in cases
        for answer in case.answers
        if "not_asked" not in answer.flags
    )
    return _write([*_CASE, *_ANSWER, "run_id"], rows)


def _values(record: object, columns: dict[str, str]) -> Iterator[object]:
    for path in columns.values():
        value = record
        for name in path.split("."):
            value = None if value is None else getattr(value, name)
        yield value


def _write(headings: list[str], rows: Iterable[list[object]]) -> bytes:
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
