"""The fields and labels on which an entrant is wrong."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.cli import Cli, write_suite
from tests.support.scripted import Model


def test_the_result_names_wrong_fields_and_confused_labels(page, api, scripted, tmp_path):
    scripted.models["blunt"] = Model(answer={"Sort": "spam", "Read": '{"city": "Oslo", "zip": 1}'})
    labels = ["spam", "<b>ham</b>"]
    cases = [
        {"prompt": f"Sort {n}.", "checks": [{"type": "choice", "value": value, "options": labels}]}
        for n, value in enumerate(labels * 3)
    ] + [{"prompt": f"Read {n}.", "expected": {"city": "Oslo", "zip": 5}} for n in range(2)]
    options = ("--endpoint", scripted.url, "--suite", write_suite(tmp_path, cases), "--no-judge")
    run = Cli(api.home).json("run", "blunt", *options)
    page.goto(f"{api.url}/runs/{run['id']}")
    fields = page.get_by_role("table", name="Fields")
    expect(fields.get_by_role("cell")).to_have_text(["blunt", "100%", "0%"])
    matrix = page.get_by_role("table", name="labels 1")
    expect(matrix.get_by_role("row").nth(1).get_by_role("cell")).to_have_text(
        ["<b>ham</b>", "0", "3", "0"]
    )
    expect(page.get_by_text("It mostly misses '<b>ham</b>'")).to_be_visible()
    assert_accessible(page)
