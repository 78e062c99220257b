"""The form keeps what was entered, and says in its own words what is wrong with it."""

import re

from playwright.sync_api import expect

from tests.dashboard.test_running import choose_served, run_id
from tests.support.browser import PHONE, assert_accessible, button, field, link
from tests.support.runs import make_run
from tests.support.scripted import Model
from tests.support.server import seed


def add_by_name(page, name):
    field(page, "Add a model by name").fill(name)
    page.keyboard.press("Enter")


def test_a_variant_can_be_edited_and_a_name_in_use_is_refused(page, api, scripted):
    choose_served(page, api, scripted)
    add_by_name(page, "wrong@ctx=512,name=short")
    button(page, "Add a variant of right:latest").click()
    field(page, "System prompt").fill("Be terse.")
    for taken in ("short", "wrong:latest"):
        field(page, "Name in reports").fill(taken)
        button(page, "Add the variant").click()
        expect(page.get_by_role("alert")).to_contain_text(f"{taken} is the name of another")
    field(page, "Name in reports").fill("terse")
    page.keyboard.press("Enter")

    add_by_name(page, "right@ctx=1024,name=terse")
    expect(page.get_by_role("alert")).to_contain_text("terse is the name of another")
    expect(field(page, "Add a model by name")).to_have_value("right@ctx=1024,name=terse")

    page.reload()
    button(page, "Edit terse").click()
    expect(field(page, "System prompt")).to_have_value("Be terse.")
    field(page, "System prompt").fill("Be very terse.")
    button(page, "Save the variant").click()
    button(page, "Edit short").click()
    expect(field(page, "Context size")).to_have_value("512")
    field(page, "Context size").fill("2048")
    button(page, "Save the variant").click()
    field(page, "Speed only").check()
    page.set_viewport_size(PHONE)
    assert_accessible(page)
    button(page, "Start run").click()
    page.wait_for_url(re.compile("/runs/"))

    entrants = api.finish(run_id(page))["plan"]["entrants"]
    assert [(each["name"], each["system"], each["ctx"]) for each in entrants] == [
        ("terse", "Be very terse.", None),
        ("short", None, 2048),
    ]


def test_the_form_outlasts_enter_another_view_and_a_model_that_cannot_run(
    page, api, scripted, forgive
):
    scripted.models["embedder"] = Model(capabilities=("embedding",))
    before = api.get("/api/runs")["total"]
    choose_served(page, api, scripted, "right")
    field(page, "Own prompts").check()
    field(page, "Prompt 1").fill("What is 2+2?")
    field(page, "Expected answer 1").fill("4")
    page.keyboard.press("Enter")

    link(page, "Models").click()
    expect(field(page, "Model name")).to_be_visible()
    page.go_back()
    for name, reason in {"rihgt": "did you mean right", "embedder": "not a chat model"}.items():
        add_by_name(page, name)
        button(page, "Start run").click()
        expect(page.get_by_role("alert")).to_contain_text(reason)
        page.get_by_role("checkbox", name=name, checked=True).click()
        expect(page.get_by_role("alert")).to_have_count(0)
    forgive("400")
    forgive("404")

    expect(field(page, "Prompt 1")).to_have_value("What is 2+2?")
    expect(field(page, "Expected answer 1")).to_have_value("4")
    expect(page.get_by_role("checkbox", name="right:latest")).to_be_checked()
    expect(page.get_by_role("checkbox", name="wrong:latest")).not_to_be_checked()
    assert api.get("/api/runs")["total"] == before


def test_refusals_name_the_forms_fields(page, api, scripted, forgive):
    alert = page.get_by_role("alert")
    choose_served(page, api, scripted, "right")
    add_by_name(page, "wrong@ctx=3")
    button(page, "Start run").click()
    expect(alert).to_have_text("In wrong@ctx=3, Context size: must be greater than or equal to 256")
    page.get_by_role("checkbox", name="wrong@ctx=3").uncheck()

    page.get_by_text("What a model needs").click()
    field(page, "Least tokens per second").fill("0")
    button(page, "Start run").click()
    expect(alert).to_have_text("Least tokens per second: must be greater than 0")
    field(page, "Least tokens per second").fill("")

    button(page, "Upload a suite").click()
    rows = b"question,prompt\nWhat is 2+2?,Add them.\n"
    field(page, "File").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": rows})
    expect(alert).to_contain_text("“Build each prompt from a template”")
    expect(alert).not_to_contain_text("--")
    button(page, "Close").click()

    field(page, "Own prompts").check()
    field(page, "Prompt 1").fill("Why is the sky blue?")
    page.get_by_label("Stop when sure").check()
    button(page, "Start run").click()
    expect(alert).to_contain_text("“Stop when sure” goes by checked cases")
    for status in ("400", "422"):
        forgive(status)


def test_a_double_click_starts_one_run(page, server, scripted):
    seed(server.home, make_run(["right"], 0, run_id="earlier", endpoint=scripted.url))
    starts = []
    page.on("request", lambda r: r.method == "POST" and "/runs" in r.url and starts.append(r.url))
    choose_served(page, server, scripted, "right")
    field(page, "Speed only").check()
    button(page, "Start run").dblclick()
    page.wait_for_url(re.compile("/runs/"))
    for path, name in {"/history": "Run earlier again", "/runs/earlier": "Run again"}.items():
        page.goto(server.url + path)
        button(page, name).dblclick()
        page.wait_for_url(re.compile(r"/runs/\d"))

    assert len(starts) == 3
    assert server.get("/api/runs")["total"] == 4


def test_a_sheets_columns_are_picked_in_the_preview(page, server, scripted, forgive):
    choose_served(page, server, scripted, "right")
    field(page, "Category of quick").select_option("Math")
    expect(page.get_by_text("suite quick:math")).to_be_visible()
    button(page, "Upload a suite").click()
    rows = b"Ref,Scan,Vendor,Total\nR1,Acme wants 5 euros now,Acme,5\n"
    field(page, "File").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": rows})
    expect(page.get_by_role("alert")).to_contain_text("“Prompt column” and “Answer column”")
    forgive("400")
    field(page, "Prompt column").select_option("Scan")
    field(page, "Answer column").select_option("Total")
    expect(page.get_by_role("row", name="Acme wants")).to_contain_text("number 5")
    page.get_by_text("Extract several columns").click()
    for name in ("Vendor", "Total"):
        page.get_by_role("checkbox", name=name).check()
    field(page, "Id column").select_option("Ref")
    expect(page.get_by_role("row", name="R1")).to_contain_text('"Vendor": "Acme"')
    assert_accessible(page)
    button(page, "Save and use it").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    (case,) = server.get("/api/suites/a")["suite"]["cases"]
    assert (case["id"], case["expected"]) == ("R1", {"Vendor": "Acme", "Total": 5})
