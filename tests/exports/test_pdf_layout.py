"""What the pages of the PDF look like, read from the boxes of their words."""

import re
import shutil
import subprocess
from itertools import combinations

import pytest

from bakeoff_judge.suites.catalog import built_in_suite
from tests.support.runs import Model, make_run, make_suite
from tests.support.server import seed

WIDE = ("W" * 20, "customer_support_billing", "internationalization", "a")
BOX = re.compile(r'xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.+?)</word>')


def exported(cli, events, *options):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext (poppler-utils) is not installed")
    seed(cli.home, events)
    pdf = cli.home / "run.pdf"
    cli("export", events[0].run_id, "-o", pdf)
    return subprocess.check_output(["pdftotext", *options, pdf, "-"], text=True)


@pytest.mark.parametrize("suite", [built_in_suite("quick"), make_suite(8, 0, WIDE)])
def test_no_heading_of_a_category_runs_into_the_next(cli, suite):
    pages = exported(cli, make_run(2, suite), "-bbox").split("<page ")
    (page,) = (page for page in pages if ">Categories<" in page)
    boxes = [(*map(float, box[:4]), box[4]) for box in BOX.findall(page)]
    overprinted = [
        (a[4], b[4])
        for a, b in combinations(boxes, 2)
        if min(a[2], b[2]) - max(a[0], b[0]) > 1 and abs(a[1] - b[1]) < 1
    ]
    assert boxes and not overprinted


def test_the_plots_of_a_sweep_give_each_entrants_usable_length(cli):
    events = make_run([Model("quick:1b"), Model("late:8b", ttft_ms=2000)], sweep=True)
    text = " ".join(exported(cli, events).split())
    assert "quick:1b: usable to 8,192" in text and "late:8b: usable to 4,096" in text
