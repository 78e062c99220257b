"""One table describes every figure, for every writer and the dashboard."""

import csv
import io
import re

import pytest
from rich.console import Console

from bakeoff.app.exporting import export_run, report_document
from bakeoff.records import figures
from bakeoff.reports import metric_columns as metrics
from bakeoff.reports import terminal
from bakeoff.work.report import build_report
from scripts import write_metrics
from tests.support.runs import Model, make_run

COLUMNS = {
    "entrants": """
        rank name model status verdict score score_low score_high quality quality_low quality_high
        checks judge tps tps_low tps_high server_tps estimated ttft_ms ttft_low_ms ttft_high_ms
        first_answer_ms wait_s load_s memory_bytes gpu_share think thinking_tokens fit
        global_score cases graded ungraded failed cut_off reused seconds_per_right_answer
        tokens_per_right_answer joules_per_right_answer joules_per_token energy_source
        judge_accuracy judge_clarity judge_depth judge_concision judge_examples usable_ctx num_ctx
        quantization digest runtime server_version reason disqualified recommended warnings run_id
    """,
    "steps": """
        name model ctx prompt_tokens prefill_tps tps ttft_ms memory_bytes gpu_share planted recall
        problem usable_ctx run_id
    """,
}


def printed(events, width, in_full):
    console = Console(file=io.StringIO(), width=width)
    for part in terminal.render(report_document(build_report(events), in_full=in_full), width):
        console.print(part)
    return console.file.getvalue()


def test_the_dashboard_has_todays_table():
    stated = write_metrics.TARGET.read_text(encoding="utf-8")
    assert stated == write_metrics.as_json(), "Run `npm run metrics` in frontend/."


def test_the_dashboard_knows_every_format_that_is_shown():
    known = write_metrics.TARGET.with_suffix(".ts").read_text(encoding="utf-8")
    tables = write_metrics.TABLES.values()
    used = {each.format.__name__ for table in tables for each in table.values() if each.tables}
    assert used <= set(re.findall(r"(\w+): format\.", known))


@pytest.mark.parametrize(("rows", "work"), [("entrants", {"cases": 0}), ("steps", {"sweep": True})])
def test_the_csv_keeps_its_columns_in_their_order(rows, work):
    text = export_run(make_run(1, **work), "csv").content.decode("utf-8-sig")
    kept = COLUMNS[rows].split()
    assert [name for name in next(csv.reader(io.StringIO(text))) if name in kept] == kept


def test_a_new_row_is_a_new_column(monkeypatch):
    row = metrics.Metric(
        "counts.passed", "Passed", figures.whole, "", "Cases it got.", "brief counts"
    )
    monkeypatch.setitem(metrics.ENTRANT, row.key, row)
    events = make_run([Model("a", skill=1)], 7, open_cases=0)
    assert re.search(r"Passed  Verdict.*\n.*\n.* 7  EXCELLENT", printed(events, 80, in_full=False))
    for format in ("md", "html"):
        assert b"Cases it got." in export_run(events, format).content
    text = export_run(events, "csv").content.decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(text)))["passed"] == "7"


def test_a_run_ends_with_the_decision_and_then_one_table():
    events = make_run(3)
    text = " ".join(printed(events, 60, in_full=False).split())
    assert text.index(build_report(events).recommendation.sentence) < text.index("─")
    assert len(re.findall("─+", text)) == 1


@pytest.mark.parametrize("work", [{}, {"sweep": True}], ids=["answers", "sweep"])
def test_a_narrow_terminal_loses_no_figure(work):
    events = make_run([Model("hf.co/someone/A-Very-Long-Model-Name-GGUF:Q4_K_M"), "b"], **work)
    narrow, wide = (printed(events, width, in_full=True) for width in (60, 200))
    rows = [line for line in wide.splitlines() if "  " in line.strip()]
    cells = {cell for row in rows for cell in re.split("  +", row.strip())}
    assert [c for c in cells if re.match(r"[\d+]", c) and c not in narrow] == []
    assert len(cells) > 30
