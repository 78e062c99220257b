"""Reading, starring, exporting, sharing and comparing finished runs."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from bakeoff.records import figures
from tests.support.browser import PHONE, assert_accessible, button, field, link, region, settle
from tests.support.runs import LAPTOP, Model, make_run
from tests.support.scripted import ScriptedServer
from tests.support.server import seed, serving

CAREFUL = Model("careful:8b", passes=lambda n: n != 3, mark=4, tps=20, thinking=200, gpu_share=0.6)
HASTY = Model("hasty:1b", passes=lambda n: n % 2 == 1, mark=3, tps=200)


@pytest.fixture(scope="session")
def runs(api):
    """Seeded once, so no test may change them."""
    troubled = [Model("fine:3b"), Model("huge:70b", fails_at=0), Model("frail:7b", fails_at=5)]
    seed(
        api.home,
        make_run([CAREFUL, HASTY], run_id="pair"),
        make_run(12, 60, run_id="twelve"),
        make_run(troubled, judge_trusted=False, run_id="troubled"),
        make_run(2, sweep=True, run_id="sweep"),
    )
    return f"{api.url}/runs"


def leaderboard_rows(page):
    return field(page, "Leaderboard").locator("tbody tr")


def test_the_result_spells_the_reports_figures_as_the_exports_do(page, api, runs):
    page.goto(f"{runs}/twelve")
    entrants = api.get("/api/runs/twelve")["entrants"]
    expect(leaderboard_rows(page)).to_have_count(12)
    for row, entrant in zip(leaderboard_rows(page).all_inner_texts(), entrants, strict=True):
        assert {
            entrant["name"],
            entrant["broken_limit"] or entrant["verdict"],
            figures.points(entrant["score"]),
            figures.points(entrant["quality"]),
            figures.number(entrant["tps"]),
            figures.milliseconds(entrant["ttft_ms"]),
            figures.size(entrant["memory_bytes"]),
        } <= set(re.split(r"[\t\n]+", row))


def test_each_of_twelve_entrants_has_its_own_colour_and_shape_in_every_view(page, runs):
    def looks():
        settle(page)
        marks = page.locator(".entrant").evaluate_all(
            "names => names.map(name => [name.title, name.querySelector('g').innerHTML])"
        )
        return set(map(tuple, marks))

    page.goto(f"{runs}/twelve")
    on_result = looks()
    assert len(on_result) == 12
    colours = {re.search(r"--entrant-\d+", mark)[0] for _, mark in on_result}
    shapes = {re.sub(r"--entrant-\d+", "", mark) for _, mark in on_result}
    assert len(colours) == len(shapes) == 12

    link(page, "Answers").click()
    expect(region(page, "Grades by case")).to_be_visible()
    assert looks() == on_result
    page.goto(runs.replace("/runs", "/history?q=twelve"))
    assert set() < looks() <= on_result


def test_the_weights_reorder_the_leaderboard_and_live_in_the_url(page, runs):
    page.goto(f"{runs}/pair")
    careful = leaderboard_rows(page).filter(has_text="careful:8b")
    expect(careful).to_contain_text("THINK")
    expect(region(page, "Warnings and notes")).to_contain_text("60%")

    field(page, "Quality weight").press("Home")
    expect(leaderboard_rows(page).first).to_contain_text("hasty:1b")
    field(page, "Quality weight").press("End")
    field(page, "TPS weight").press("Home")
    expect(leaderboard_rows(page).first).to_contain_text("careful:8b")
    page.wait_for_url("**/pair?tps=0&ttft=15&quality=100")
    page.reload()
    expect(field(page, "TPS weight")).to_have_value("0")
    button(page, "Reset").click()
    expect(field(page, "TPS weight")).to_have_value("35")


def test_the_export_menu_saves_each_format(page, runs):
    page.goto(f"{runs}/pair")
    for name, ending in {
        "PDF report": "pdf",
        "HTML report": "html",
        "Markdown report": "md",
        "JUnit XML, for CI": "xml",
        "CSV, a row per entrant": "csv",
        "CSV, a row per answer": "answers.csv",
        "JSON, the whole run": "json",
    }.items():
        button(page, "Export").click()
        with page.expect_download() as saving:
            button(page, name).click()
        assert saving.value.suggested_filename == f"bakeoff-pair.{ending}"
        assert (b"%PDF" if ending == "pdf" else b"careful:8b") in saving.value.path().read_bytes()


def test_answers_are_filtered_and_a_star_moves_the_standings_at_once(page, api):
    seed(api.home, make_run([CAREFUL, HASTY], run_id="starred"))
    page.goto(f"{api.url}/runs/starred/answers")
    careful = field(page, "careful:8b on case-1")
    field(careful, "As written").uncheck()
    expect(careful.locator(".markdown strong")).to_have_text("24")
    expect(careful.get_by_text("step by step")).to_be_hidden()
    careful.get_by_text("Thinking").click()
    expect(careful.get_by_text("step by step")).to_be_visible()
    expect(field(page, "hasty:1b on case-1")).to_contain_text("expected the number 24, found 36")

    def quality():
        entrants = api.get("/api/runs/starred")["entrants"]
        return next(figures.points(e["quality"]) for e in entrants if e["name"] == "careful:8b")

    before = quality()
    with page.expect_response("**/stars"):
        button(careful, "1 star").click()
    assert quality() != before
    expect(region(page, "Standings")).to_contain_text(f"Quality {quality()}")
    button(careful, "1 star").click()
    expect(region(page, "Standings")).to_contain_text(f"Quality {before}")

    field(page, "Grades").check()
    rows = region(page, "Grades by case").locator("tbody tr")
    expect(rows).to_have_count(20)
    page.get_by_label("Failures").check()
    expect(rows).to_have_count(8)
    field(page, "Search prompts").fill("holds 5 boxes")
    expect(rows).to_have_count(1)
    rows.get_by_role("button").first.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("article")).to_have_count(2)
    page.keyboard.press("Escape")
    expect(rows.get_by_role("button").first).to_be_focused()


def test_html_scripts_and_images_in_an_answer_stay_text_and_fetch_nothing(page, api):
    with ScriptedServer() as elsewhere:
        shown = [
            f"<script>document.title = 'ran'</script><img src='{elsewhere.url}/a.png'>",
            f'<iframe src="{elsewhere.url}"></iframe><style>* {{ display: none }}</style>',
            "Fine <b onmouseover='alert(1)'>so far</b>",
            ">" * 5000,
        ]
        markdown = f"![chart]({elsewhere.url}/b.png) [more](javascript:alert(1)) ![c](/c.png)"
        seed(
            api.home,
            make_run(["<i>x</i>"], 5, open_cases=5, texts=[*shown, markdown], run_id="markup"),
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{api.url}/runs/markup/answers")

        answers = page.locator(".markdown")
        expect(answers).to_have_text([*shown, re.compile(rf"image: chart \({elsewhere.url}")])
        expect(answers.locator("script, img, iframe, style, a, b")).to_have_count(0)
        expect(page).to_have_title("<i>x</i> · bakeoff")
        assert elsewhere.requests == []
        assert [url for url in requests if not url.startswith(api.url) or ".png" in url] == []


def test_history_is_searched_paged_compared_and_deleted_from(page, api):
    def nightly(day):
        model = Model("nightly:1b", tps=50 if day == 22 else 100)
        at = datetime(2026, 10, day, tzinfo=UTC)
        return make_run([model], 0, run_id=f"night-{day:02}", at=at, seed=day)

    seed(api.home, *map(nightly, range(1, 23)))
    page.goto(f"{api.url}/history")
    page.get_by_role("searchbox").fill("nightly")
    expect(page.get_by_text("1–20 of 22")).to_be_visible()
    field(page, "Compare run night-22").check()
    button(page, "Next").click()
    rows = page.locator(".run-row")
    expect(rows).to_have_count(2)
    button(page, "Delete run night-01").click()
    assert_accessible(page)
    button(page, "Delete").click()
    expect(rows).to_have_count(1)
    assert api.http.get("/api/runs/night-01").status_code == 404

    field(page, "Compare run night-02").check()
    button(page, "Compare the two").click()
    page.wait_for_url("**/compare?before=night-02&after=night-22")
    expect(region(page, "nightly:1b")).to_contain_text("Regressed")
    assert_accessible(page)
    button(page, "Swap the runs").click()
    expect(region(page, "nightly:1b")).to_contain_text("Better")

    page.go_back()
    rows.get_by_role("link").click()
    page.wait_for_url("**/runs/night-02")
    expect(leaderboard_rows(page)).to_contain_text("nightly:1b")


def test_runs_are_shared_and_imported_to_a_server_that_asks_for_its_token(
    page, api, tmp_path, forgive
):
    seed(
        api.home,
        make_run(["hasty:1b"], private=True, run_id="desktop"),
        make_run(["hasty:1b"], private=True, machine=LAPTOP, run_id="laptop"),
    )
    with serving(tmp_path / "hub", "--require-token") as hub:
        page.goto(f"{api.url}/runs/desktop")
        button(page, "More").click()
        button(page, "Share…").click()
        sent = page.get_by_label("Exactly what is sent")
        expect(sent).to_have_value(re.compile("hasty:1b"))
        assert "eggs" not in sent.input_value()
        page.get_by_label("Include my own prompts").check()
        expect(sent).to_have_value(re.compile("eggs"))
        page.get_by_label("Include my own prompts").uncheck()
        field(page, "Server").fill(hub.url)
        field(page, "Its sharing token").fill(hub.sharing_token)
        button(page, "Send").click()
        expect(page.get_by_text("Shared.")).to_be_visible()
        assert "eggs" not in hub.http.get("/api/runs/desktop/export?format=json").text

        page.goto(f"{hub.url}/history")
        field(page, "Token").fill("wrong")
        button(page, "Log in").click()
        expect(page.get_by_role("alert")).to_contain_text("token")
        assert_accessible(page)
        field(page, "Token").fill(hub.token)
        button(page, "Log in").click()
        expect(page.locator(".run-row")).to_contain_text("Imported")

        export = api.http.get("/api/runs/laptop/export?format=json").content
        file = {"name": "run.json", "mimeType": "application/json"}
        picker = page.locator("input[type=file]")
        picker.set_input_files(file | {"buffer": export.replace(b"hasty", b"tasty")})
        expect(page.get_by_role("dialog")).to_contain_text("not imported")
        button(page, "Close").click()
        picker.set_input_files(file | {"buffer": export})
        page.wait_for_url("**/runs/laptop")
        settle(page)
        forgive("401")
        forgive("400")

        page.goto("about:blank")
        page.context.clear_cookies()
        page.goto(f"{hub.url}/leaderboard/hardware#token={hub.token}")
        page.get_by_role("link", name=LAPTOP.cpu).click()
        assert hub.token not in page.url
        link(page, "hasty:1b").click()
        for run in ("desktop", "laptop"):
            field(page, f"Pick hasty:1b of run {run}").check()
        assert_accessible(page)
        button(page, "See 2 side by side").click()
        expect(page.get_by_role("row", name="Hardware")).to_contain_text(re.compile("4090.*Intel"))
        assert_accessible(page)
        link(page, "This machine").click()
        expect(page.get_by_text("No results yet")).to_be_visible()


def test_a_missing_run_and_a_lost_server_are_explained(page, api, runs, forgive):
    page.goto(f"{runs}/absent")
    expect(page.get_by_role("alert")).to_contain_text("absent")
    forgive("404")

    page.route("**/api/runs?*", lambda route: route.abort())
    link(page, "History").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute_all()
    button(page, "Try again").click()
    expect(field(page, "Runs")).to_be_visible()
    forgive("ERR_FAILED")


def test_the_theme_is_kept_and_the_keyboard_skips_to_the_view(page, api):
    page.goto(f"{api.url}/models")
    assert_accessible(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(field(page, "Model name")).to_be_focused()

    button(page, "Dark theme").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@pytest.mark.parametrize(
    ("path", "on_a_dark_phone"),
    [
        ("pair", False),
        ("troubled", True),
        ("sweep", True),
        ("pair/answers?page=2", False),
        ("troubled/answers?layout=grades", True),
    ],
)
def test_the_views_of_a_run_are_accessible(page, runs, path, on_a_dark_phone):
    if on_a_dark_phone:
        page.set_viewport_size(PHONE)
        page.emulate_media(color_scheme="dark")
    page.goto(f"{runs}/{path}")
    expect(button(page, "Export")).to_be_visible()
    assert_accessible(page)
