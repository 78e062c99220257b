"""The pick, its limits, comparisons and a judge's standing, on the page."""

import re

from playwright.sync_api import expect

from tests.support.browser import assert_accessible, button, field, region
from tests.support.cli import fair_judge
from tests.support.runs import Model, make_run
from tests.support.server import seed

SMALL = Model("small:1b", passes=lambda n: n < 7, tps=100, jitter=0, tokens=71)
LARGE = Model("large:8b", passes=lambda n: True, tps=12, ttft_ms=1000, jitter=0, tokens=37)


def test_the_pick_goes_by_answers_and_wait_until_a_slider_is_moved(page, api):
    seed(api.home, make_run([SMALL, LARGE], 11, open_cases=0, run_id="picked"))
    page.goto(f"{api.url}/runs/picked")
    advice = region(page, "Recommendation")
    expect(advice).to_contain_text("Run large:8b: it got 11 of 11")
    expect(advice).to_contain_text("small:1b has the best Score")
    field(page, "TPS weight").fill("40")
    expect(advice).to_contain_text(re.compile("Run small:1b.*Score"))


def test_a_broken_limit_stands_where_the_verdict_would(page, api):
    events = make_run([SMALL, LARGE], 11, open_cases=0, run_id="limits", needs={"max_wait_s": 2})
    seed(api.home, events)
    page.goto(f"{api.url}/runs/limits")
    expect(page.get_by_role("row", name="large:8b").first).to_contain_text("Wait over 2 s")


def test_a_comparison_of_reused_answers_is_not_green(page, api):
    runs = (make_run([Model("a:1b", skill=1, reused=n > 1, tokens=9)], 9, seed=n) for n in (1, 2))
    seed(api.home, *runs)
    page.goto(f"{api.url}/compare?before=run-0001&after=run-0002")
    notice = page.get_by_role("status").filter(has_text="Not compared")
    expect(notice).to_contain_text("9 answers of a:1b that were reused")
    expect(notice).to_have_class(re.compile("warn"))


def test_a_saved_check_shows_as_the_judges_standing(page, server, scripted):
    scripted.models["critic"] = fair_judge()
    page.goto(f"{server.url}/judge")
    standings = region(page, "How each judge stands")
    field(page, "Judge model").fill("critic")
    field(page, "Judge endpoint").fill(scripted.url)
    button(page, "Check this judge").click()
    expect(page.get_by_text("Its standing is unchanged.")).to_be_visible()
    expect(standings).to_contain_text("No judge has been tested yet.")
    page.get_by_label("Let later runs go by the result").check()
    button(page, "Check this judge").click()
    expect(standings).to_contain_text(re.compile(r"critic.*Counts in Quality.*\d+ of 40"))
    assert_accessible(page)
