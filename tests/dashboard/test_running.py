"""Starting a run, watching it, and what can be done with it afterwards."""

import json
import re

from playwright.sync_api import expect

from tests.server.conftest import install  # noqa: F401
from tests.support.browser import PHONE, assert_accessible, button, field, link, region
from tests.support.server import until

RESULT = re.compile(r"/runs/[\w-]+$")


def run_id(page):
    return page.url.split("/")[4]


def choose_served(page, api, scripted, *models):
    page.goto(api.url)
    field(page, "On a running server").check()
    page.get_by_label("Endpoint: Ollama").fill(scripted.url)
    button(page, "List its models").click()
    for model in models:
        page.get_by_role("checkbox", name=model).check()


def test_a_first_visit_offers_models_and_then_the_defaults_need_one_click(
    page,
    server,
    install,  # noqa: F811
):
    for path, words in {
        "/history": "No runs yet",
        "/leaderboard": "No results yet",
        "/compare": "Choose two runs",
        "/models": "No models yet",
        "/": "No models are installed yet",
    }.items():
        page.goto(server.url + path)
        expect(page.get_by_text(words)).to_be_visible()
    expect(button(page, "Start run")).to_be_disabled()
    page.get_by_role("checkbox", name="gemma3:1b").check()
    field(page, "Add a model by name").fill("unheard-of:1b")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Downloads gemma3:1b (800 MB), unheard-of:1b first.")).to_be_visible()
    assert_accessible(page)

    for name in ("one:1b", "two:1b"):
        install(server.home / "models", name)
    page.reload()
    button(page, "Reset the form").click()
    button(page, "Reset").click()
    expect(page.get_by_text("No model needs downloading.")).to_be_visible()
    button(page, "Start run").click()
    page.wait_for_url(re.compile("/runs/"))

    plan = server.get(f"/api/runs/{run_id(page)}/plan")
    assert [entrant["model"] for entrant in plan["entrants"]] == ["one:1b", "two:1b"]
    assert (plan["suite"], plan["judge"]) == ("quick", None)


def test_own_prompts_run_to_a_result_which_can_be_judged_and_repeated(page, api, scripted):
    choose_served(page, api, scripted, "right", "wrong")
    field(page, "Own prompts").check()
    field(page, "Prompt 1").fill("What is 2+2?")
    field(page, "Expected answer 1").fill("4")
    button(page, "Add a prompt").click()
    field(page, "Prompt 2").fill("Why is the sky blue?")
    expect(page.get_by_text("With no judge, 1 open case will have no grade.")).to_be_visible()
    button(page, "Start run").click()

    page.wait_for_url(RESULT)
    first = run_id(page)
    report = api.get(f"/api/runs/{first}")
    assert report["recommendation"]["pick"] == "right:latest"
    expect(region(page, "Recommendation")).to_contain_text(report["recommendation"]["sentence"])

    button(page, "More").click()
    button(page, "Judge again…").click()
    field(page, "Judge model").fill("critic")
    page.get_by_text("Edit the judge's prompt").click()
    field(page, "Judge prompt").fill("Be strict about physics.")
    assert_accessible(page)
    button(page, "Judge").click()
    expect(region(page, "The judge")).to_contain_text("critic")
    assert "Be strict about physics." in json.dumps(scripted.chats[-1].body)

    link(page, "Answers").click()
    expect(field(page, "wrong:latest on 1")).to_contain_text(re.compile("Failed:.*4.*5"))
    expect(field(page, "right:latest on 2")).to_contain_text("Accuracy")

    button(page, "Run again").click()
    page.wait_for_url(lambda url: first not in url)
    assert api.finish(run_id(page))["fingerprint"] == api.get(f"/api/runs/{first}")["fingerprint"]


def test_an_uploaded_suite_is_previewed_and_every_option_reaches_the_plan(
    page, api, scripted, forgive
):
    def upload(content):
        file = {"name": "desk.csv", "mimeType": "text/csv", "buffer": content.encode("utf-16")}
        field(page, "File").set_input_files(file)

    choose_served(page, api, scripted, "right")
    button(page, "Upload a suite").click()
    upload("")
    expect(page.get_by_role("alert")).to_contain_text("desk.csv")
    forgive("400")
    upload("Question;Expected;Owner\r\nWhat is 2+2?;4;Sales\r\nWhy is the sky blue?;;Legal\r\n")
    expect(page.get_by_role("row", name="What is 2+2?")).to_contain_text("number 4")
    expect(page.get_by_role("row", name="Why is the sky")).to_contain_text("judge")
    expect(page.get_by_text("Ignored columns: Owner")).to_be_visible()
    assert_accessible(page)
    button(page, "Save and use it").click()
    expect(page.get_by_role("radio", name="desk")).to_be_checked()

    button(page, "Add a variant of right:latest").click()
    field(page, "Context size").fill("2048")
    field(page, "Thinking").select_option("off")
    field(page, "Temperature").fill("0.5")
    button(page, "Add the variant").click()
    field(page, "Pick by").select_option("score")
    field(page, "Patience, in seconds").fill("20")
    field(page, "Mode").select_option("sequential")
    page.get_by_label("Stop when sure").check()
    page.get_by_label("Reuse earlier answers").uncheck()
    page.get_by_text("Time and token limits").click()
    field(page, "Time budget, in minutes").fill("10")
    field(page, "Answers to each case").fill("2")
    page.get_by_text("What a model needs").click()
    field(page, "Longest wait for a reply, in seconds").fill("9")
    field(page, "Least tokens per second").fill("2.5")
    field(page, "Most memory, in GB").fill("8")
    button(page, "Start run").click()
    page.wait_for_url(re.compile("/runs/"))

    plan = api.finish(run_id(page))["plan"]
    variants = [(each["ctx"], each["think"], each["temp"]) for each in plan["entrants"]]
    assert variants == [(None, None, None), (2048, False, 0.5)]
    assert (plan["pick"], plan["repeat"]) == ("score", 2)
    assert (plan["suite"], plan["mode"], plan["budget_s"]) == ("desk", "sequential", 600)
    assert (plan["until_sure"], plan["cache"]) == (True, False)
    waits = {"patience_s": 20, "max_wait_s": 9}
    assert plan["needs"] == {"min_quality": 50, "min_tps": 2.5, "max_memory_bytes": 8e9} | waits


def test_a_live_run_survives_a_reload_and_a_cut_then_is_cancelled_and_resumed(
    page, api, scripted, forgive
):
    plan = {"entrants": ["slow"], "endpoint": scripted.url, "speed_only": True}
    scripted.fail("trickle", model="slow")
    running, waiting = api.start(plan), api.start(plan)
    text = region(page, "slow").locator(".lane-text")

    page.goto(f"{api.url}/runs/{waiting}/live")
    expect(page.get_by_text("Queued behind 1 run.")).to_be_visible()
    api.http.post(f"/api/runs/{waiting}/cancel").raise_for_status()
    page.wait_for_url(RESULT)

    page.goto(f"{api.url}/runs/{running}/live")
    expect(region(page, "slow")).to_contain_text("Probing")
    expect(region(page, "Telemetry")).to_contain_text(re.compile(r"CPU\d+%"))
    before = text.text_content()
    page.reload()
    expect(text).to_contain_text(before)

    page.route("**/api/runs/*/live", lambda route: route.abort())
    page.route("**/api/runs/*/events?*", lambda route: route.abort())
    page.evaluate("stop()")
    expect(page.get_by_text("Trying again")).to_be_visible()
    before = text.text_content()
    page.unroute_all()
    expect(page.get_by_text("Trying again")).to_be_hidden()
    after = until(lambda: len(now := text.text_content()) > len(before) + 60 and now)
    (stored,) = api.get(f"/api/runs/{running}/live")["texts"]
    assert stored["text"].lstrip().startswith(after)
    forgive("ERR_FAILED")
    page.set_viewport_size(PHONE)
    assert_accessible(page)

    button(page, "Cancel").click()
    button(page, "Cancel the run").click()
    page.wait_for_url(RESULT)
    expect(page.get_by_text("Cancelled", exact=True)).to_be_visible()

    scripted.models["slow"].tps = 2000
    button(page, "Resume").click()
    expect(page.get_by_text("Done", exact=True)).to_be_visible()
    expect(region(page, "Recommendation")).to_contain_text("Speed only")


def test_a_context_sweep_is_started_and_plotted(page, api, scripted):
    choose_served(page, api, scripted, "right")
    field(page, "Context sweep").check()
    field(page, "Largest context").fill("2048")
    button(page, "Start run").click()

    expect(region(page, "As the prompt grows").get_by_label("TTFT")).to_be_visible()
    assert api.get(f"/api/runs/{run_id(page)}")["plan"]["sweep"]["max_ctx"] == 2048


def test_the_judge_is_saved_and_checked_on_uploaded_pairs(page, server, scripted):
    scripted.models["critic"].mark = lambda asked: 5 if "Paris" in asked else 1
    pair = {
        "input": "Capital of France?",
        "output_1": "Paris",
        "output_2": "It is Rome",
        "label": 1,
    }
    page.goto(f"{server.url}/judge")
    field(page, "Judge model").fill("critic")
    field(page, "Judge endpoint").fill(scripted.url)
    button(page, "Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert server.get("/api/judge")["judge"]["endpoint"] == scripted.url

    pairs = json.dumps([pair | {"input": f"{n}. Capital of France?"} for n in range(12)]).encode()
    page.get_by_label("Your own pairs").set_input_files(
        {"name": "pairs.json", "mimeType": "application/json", "buffer": pairs}
    )
    expect(page.get_by_text("12 pairs read.")).to_be_visible()
    button(page, "Check this judge").click()
    card = region(page, "Can it be trusted?")
    expect(card).to_contain_text("critic tells good answers from bad ones.")
    expect(card).to_contain_text(re.compile(r"This judge 12 of 12.*wins” 0 of 12"))
    assert_accessible(page)


def test_the_playground_talks_to_two_endpoints_and_keeps_no_key(page, api, scripted):
    scripted.key = "sk-very-secret"
    page.goto(f"{api.url}/playground")
    for side, model in (("Side A", "right"), ("Side B", "wrong")):
        field(region(page, side), "Endpoint").fill(scripted.openai_url)
        field(region(page, side), "API key").fill(scripted.key)
        field(region(page, side), "Model").fill(model)
    page.get_by_text("System prompt and settings").click()
    field(page, "System prompt").fill("Be brief.")
    field(page, "Temperature").fill("0.2")
    for turn, prompt in enumerate(("What is 2+2?", "Why is the sky blue?"), start=1):
        field(page, "Message").fill(prompt)
        button(page, "Send").click()
        expect(page.get_by_text(re.compile(r"TTFT \d"))).to_have_count(2 * turn)

    expect(field(page, "Reply of right").first.locator("strong")).to_have_text("4")
    last = [chat.body for chat in scripted.chats if chat.model == "wrong"][-1]
    said = ["Be brief.", "What is 2+2?", "It is 5.", "Why is the sky blue?"]
    assert [message["content"] for message in last["messages"]] == said
    assert last["temperature"] == 0.2
    assert_accessible(page)

    field(region(page, "Side A"), "Model").fill("slow")
    field(region(page, "Side B"), "Model").fill("absent")
    field(page, "Message").fill("Go on.")
    page.keyboard.press("Enter")
    expect(field(page, "Reply of absent").get_by_role("alert")).to_contain_text("absent")
    expect(field(page, "Reply of slow")).to_contain_text("Writing")
    button(page, "Stop").click()
    expect(field(page, "Reply of slow")).to_contain_text("Stopped")
    assert scripted.key not in json.dumps(page.context.storage_state())
