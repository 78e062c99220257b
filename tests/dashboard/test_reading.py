"""A finished run is shown as it is, and can be found again."""

import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from bakeoff.archives.redaction import redact
from bakeoff.records.plan import Weights
from bakeoff_judge.suite import Case, Suite
from tests.support.browser import assert_accessible, button, field, link, region
from tests.support.runs import Model, make_run
from tests.support.server import seed

MANGLED = "1991.\n\n2*3*4 and __init__"


def suite_of(*prompts):
    cases = tuple(Case(id=f"case-{n}", prompt=prompt) for n, prompt in enumerate(prompts, 1))
    return Suite(name="own prompts", cases=cases)


def test_a_checked_answer_is_shown_as_written_and_any_other_can_be(page, api):
    seed(api.home, make_run(["a:1b"], 2, open_cases=1, texts=[MANGLED], run_id="written"))
    page.goto(f"{api.url}/runs/written/answers")
    checked, marked = field(page, "a:1b on case-1"), field(page, "a:1b on case-2")
    expect(checked).to_contain_text(MANGLED)
    expect(marked).to_contain_text("234 and init")
    field(marked, "As written").check()
    expect(marked).to_contain_text(MANGLED)


def test_a_starred_failure_stays_in_place_so_that_the_stars_can_be_taken_back(page, api):
    seed(api.home, make_run([Model("a:1b", passes=lambda n: n > 1)], 3, run_id="undone"))
    page.goto(f"{api.url}/runs/undone/answers?show=failures")
    expect(page.get_by_role("article")).to_have_count(2)
    five = button(page, "5 stars").first
    five.click()
    expect(page.get_by_text("Failures (1)")).to_be_visible()
    five.click()
    expect(page.get_by_text("Failures (2)")).to_be_visible()

    rows = api.get("/api/runs/undone/answers")["rows"]
    assert [row["cells"][0]["stars"] for row in rows] == [None, None, None]


def test_a_word_deep_in_a_prompt_is_found(page, api):
    suite = suite_of("Say hello.", f"{'Read on. ' * 200}Where is Zanzibar?")
    seed(api.home, make_run(["a:1b"], suite, run_id="deep"))
    page.goto(f"{api.url}/runs/deep/answers")
    field(page, "Search prompts").fill("zanzibar")
    expect(page.get_by_text("All (1)")).to_be_visible()
    expect(page.get_by_role("article")).to_have_accessible_name("a:1b on case-2")


def test_history_is_searched_by_kind_and_by_the_date_that_it_shows(browser, server):
    evening = datetime(2025, 11, 5, 20, tzinfo=UTC)
    seed(
        server.home,
        make_run(1, sweep=True, run_id="first", at=evening),
        make_run(1, 0, run_id="second", at=evening.replace(day=15)),
    )
    with browser.new_context(timezone_id="Asia/Tokyo", locale="en-US") as context:
        page = context.new_page()
        for words, shown in {
            "sweep": ["Nov 6, 2025"],
            "speed only": ["Nov 16, 2025"],
            "Nov 6, 2025": ["Nov 6, 2025"],
            "2025-11-16": ["Nov 16, 2025"],
            "november 2025": ["Nov 16, 2025", "Nov 6, 2025"],
            "6 nov 2025 llama": ["Nov 6, 2025"],
        }.items():
            page.goto(f"{server.url}/history?q={words}")
            expect(page.locator(".run-link")).to_have_text([re.compile(day) for day in shown])


def test_an_imported_run_is_marked_and_offers_only_what_works(page, api):
    frail = Model("frail:7b", fails_at=5)
    seed(api.home, make_run(["a:1b", frail], run_id="brought"), imported=True)
    page.goto(f"{api.url}/runs/brought")
    expect(page.get_by_text("Imported", exact=True)).to_be_visible()
    expect(region(page, "The judge")).not_to_contain_text("Star some answers")
    link(page, "Answers").click()
    expect(field(page, "a:1b on case-1")).to_be_visible()
    assert_accessible(page)
    button(page, "More").click()
    expect(button(page, "Share…")).to_be_visible()
    for name in ("Resume", "Run again", "Judge again…", "5 stars"):
        expect(button(page, name)).to_have_count(0)


def test_boards_with_one_name_are_told_apart(page, server):
    def run(prompt, name, **plan):
        return make_run(1, suite_of(prompt), run_id=f"run-{name}", **plan)

    seed(server.home, *(redact(run(f"Secret {n}", n)) for n in range(3)), imported=True)
    seed(server.home, run("Greet Ada.", "ada"), run("Greet Ada.", "long", thinking_tokens=9000))
    page.goto(f"{server.url}/leaderboard")
    options = field(page, "Comparable results").locator("option")
    expect(options).to_have_count(5)
    names = options.all_text_contents()
    assert len(set(names)) == 5
    assert sum("Greet Ada." in name for name in names) == 2
    assert not any("Secret" in name for name in names)


def test_each_plot_of_a_sweep_marks_each_usable_length(page, api):
    entrants = [Model("quick:1b"), Model("late:8b", ttft_ms=2000)]
    seed(api.home, make_run(entrants, sweep=True, run_id="marked"))
    page.goto(f"{api.url}/runs/marked")
    plot = region(page, "As the prompt grows").get_by_label("TTFT")
    expect(plot.locator(".usable-length line")).to_have_count(2)

    def tick(ctx):
        return plot.get_by_text(f"{ctx:,}", exact=True).evaluate(
            "t => t.closest('text').x.baseVal[0].value"
        )

    marks = plot.locator(".usable-length line").evaluate_all(
        "all => all.map(l => l.x1.baseVal.value)"
    )
    usable = [each["sweep"]["usable_ctx"] for each in api.get("/api/runs/marked")["entrants"]]
    assert sorted(marks) == sorted(map(tick, usable))


def test_weights_given_as_fractions_put_the_sliders_at_their_shares(page, api):
    seed(api.home, make_run(weights=Weights(tps=0.2, ttft=0.1, quality=0.7), run_id="fractions"))
    for query, quality in {"": "70", "?tps=0.25&ttft=0.25&quality=0.5": "50"}.items():
        page.goto(f"{api.url}/runs/fractions{query}")
        expect(field(page, "Quality weight")).to_have_value(quality)
    field(page, "Quality weight").press("ArrowRight")
    page.wait_for_url("**?tps=25&ttft=25&quality=51")
