import csv
import io
import json
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from bakeoff.app.exporting import MEDIA_TYPES, export_run
from bakeoff.records import figures
from bakeoff.records.events import Starred
from bakeoff.records.plan import Weights
from bakeoff.work.report import build_report
from tests.support.runs import Model, make_run, make_suite

HOSTILE = '=1+1 #panic("x") <script>x</script> ![a](http://127.0.0.1/a) | **b** `c` _d_ $e$'


def rows(events, format="csv", weights=None):
    content = export_run(events, format, weights).content
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def pages(events, weights=None):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext (poppler-utils) is not installed")
    pdf = export_run(events, "pdf", weights).content
    done = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True)
    return [" ".join(page.split()) for page in done.stdout.decode().split("\f")]


def squeezed(text):
    return re.sub(r"[\s|]", "", text)


def test_every_export_carries_the_same_figures():
    events, weights = make_run(3, 40), Weights(tps=10, ttft=10, quality=80)
    report = build_report(events, weights)
    stated = json.loads(export_run(events, "json", weights).content)["report"]
    documents = [export_run(events, "md", weights).content.decode(), *pages(events, weights)[:1]]

    assert stated == report.model_dump(mode="json")
    for entrant, row in zip(report.entrants, rows(events, "csv", weights), strict=True):
        assert (row["name"], row["verdict"]) == (entrant.name, entrant.verdict)
        for figure in ("score", "quality", "tps", "ttft_ms", "wait_s", "memory_bytes"):
            assert float(row[figure]) == pytest.approx(getattr(entrant, figure), abs=1e-6)
        line = (
            f"{entrant.name} {figures.with_interval(entrant.score, entrant.score_interval)} "
            f"{figures.with_interval(entrant.quality, entrant.quality_interval)} "
            f"{figures.number(entrant.tps)} {figures.milliseconds(entrant.ttft_ms)} "
            f"{figures.seconds(entrant.wait_s)} {figures.size(entrant.memory_bytes)}"
        )
        for document in documents:
            assert squeezed(line) in squeezed(document)


def test_the_answers_add_up_to_the_quality():
    events = make_run(2, make_suite(12, categories=("math",)))
    answers = rows(events, "answers.csv")
    for entrant in build_report(events).entrants:
        grades = [float(row["grade"]) for row in answers if row["entrant"] == entrant.name]
        assert sum(grades) / 12 == pytest.approx(entrant.quality)


def test_the_first_page_gives_the_decision_the_wait_and_what_was_skipped():
    name = "hf.co/someone/A-Very-Long-Model-Name-{}B-Instruct-GGUF:Q4_K_M".format
    models = [Model(name(n), reused=True, fails_at=0 if n < 3 else None) for n in range(12)]
    events = make_run(models, judge_fails="qwen2.5:7b is missing")
    report = build_report(events)
    pick = next(each for each in report.entrants if each.name == report.recommendation.pick)

    first = squeezed(pages(events)[0])
    for said in (report.recommendation.sentence, figures.seconds(pick.wait_s), *report.notes):
        assert squeezed(said.replace("`", "")) in first
    assert "INCOMPLETERUN" in first


@pytest.mark.parametrize(
    ("events", "words"),
    [
        (make_run(1, sweep=True), ["Use num", "8,192", "it recalled 2 of 4 facts"]),
        (make_run(2, sweep=True, gpu=False), ["Context", "32,768"]),
        (make_run(2, 0), ["Ranked by TPS"]),
        (make_run([Model("x", fails_at=0)]), ["needs more memory"]),
        (make_run()[:1], ["Status: queued"]),
        (make_run([Model("a", skill=0.1), Model("b", skill=0)]), ["None is good enough"]),
        (
            [
                *make_run([Model("a", serving={"unapplied": ("Flash was off.",)}), "b"]),
                Starred(entrant="a", case_id="case-20", stars=4),
            ],
            [
                "Flash was off.",
                "11 of 12 pairs",
                "Within one star",
                "GPU counter",
                "Answers and wait",
            ],
        ),
    ],
    ids=["sweep", "sweeps", "speed", "failed", "queued", "poor", "judged"],
)
def test_every_kind_of_run_exports_in_every_format(events, words):
    exports = {format: export_run(events, format) for format in MEDIA_TYPES if format != "pdf"}
    assert exports["answers.csv"].filename == "bakeoff-run-0001.answers.csv"
    for document in (
        *(exports[f].content.decode() for f in ("md", "html")),
        " ".join(pages(events)),
    ):
        assert [word for word in words if word not in document] == []


def test_the_pdf_shows_markup_and_other_scripts_as_they_are():
    texts = [HOSTILE, "卵は全部で三十六個です", "بيضة", "\0\x1b[31m" + "x" * 50_000]
    text = " ".join(pages(make_run([Model("a", skill=0)], 4, open_cases=0, texts=texts)))
    assert squeezed(HOSTILE) in squeezed(text)
    assert "no font" in text or texts[1] in text


def test_the_pdf_says_when_a_character_has_no_font():
    with_boxes = make_run([Model("a", skill=0)], texts=["\U000e1234 unassigned"])
    assert "no font for some characters" in pages(with_boxes)[0]
    assert "no font" not in pages(make_run(1))[0]


def test_markdown_turns_no_text_of_a_model_or_user_into_markup():
    suite = make_suite(4, 0, categories=(HOSTILE,))
    failed = [Model(name, fails_at=0) for name in ("# b", "1. c", "- d")]
    models = [Model("a", skill=0, settings={"name": HOSTILE}), *failed]
    markdown = export_run(make_run(models, suite, texts=[f"```\n{HOSTILE}\n````"]), "md").content
    html = MarkdownIt("commonmark").enable("table").render(markdown.decode())

    assert not re.search("<script|<img|<a |<em>|<strong>b|<code>c|<h1>b|<ol|<li>d", html)
    assert "<td>=1+1 #panic(&quot;x&quot;) &lt;script&gt;" in html
    assert "| **b** `c` _d_ $e$</td>" in html


def test_no_text_in_a_spreadsheet_is_a_formula():
    texts = ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " \n=1"]
    events = make_run([Model("=a")], make_suite(6, 0, categories=("@c",)), texts=texts)

    assert [row["answer"] for row in rows(events, "answers.csv")] == [f"'{text}" for text in texts]
    assert rows(events)[0]["name"] == "'=a"


def test_a_spreadsheet_keeps_text_whole_up_to_excels_limit_and_unknowns_empty():
    texts = ['日本語, "quoted"\nand a second line', "😀" * 20_000]
    events = make_run([Model("a"), Model("x", fails_at=0)], 2, texts=texts)
    short, long = (row["answer"] for row in rows(events, "answers.csv"))

    assert short == texts[0]
    assert long.endswith("😀 [cut]")
    assert len(long.encode("utf-16-le")) // 2 <= 32_767
    assert rows(events)[1]["tps"] == rows(events)[1]["rank"] == ""
