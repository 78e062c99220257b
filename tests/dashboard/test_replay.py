"""A log, a second suite and two system prompts, from the form to the result."""

import json
import re

from playwright.sync_api import expect

from tests.dashboard.test_running import choose_served, run_id
from tests.support.browser import PHONE, assert_accessible, button, field, region


def test_a_log_is_held_against_models_with_each_system_prompt(page, server, scripted):
    log = [
        {"messages": [{"role": "user", "content": f"2+2, take {n}"}], "response": "4"}
        for n in range(30)
    ]
    for name, cases in (("sums", log), ("sky", [{"prompt": "sky", "expected": "blue"}])):
        file = f"{name}.jsonl", "\n".join(map(json.dumps, cases))
        server.http.post("/api/suites", files={"file": file}).raise_for_status()
    choose_served(page, server, scripted, "right", "wrong")
    page.get_by_role("radio", name=re.compile("^sums")).check()
    page.get_by_role("checkbox", name="Several suites").check()
    page.get_by_role("checkbox", name=re.compile("^sky")).check()
    files = {"terse.txt": "Be terse.".encode("utf-16"), "warm.md": b"Be warm."}
    field(page, "Files of system prompts").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text} for name, text in files.items()]
    )
    expect(button(page, "Remove warm")).to_be_visible()
    field(page, "Reference").select_option("logged")
    field(page, "Close enough within, in points").fill("20")
    assert_accessible(page)
    button(page, "Start run").click()
    page.wait_for_url(re.compile("/runs/"))
    server.finish(run_id(page))

    page.goto(f"{server.url}/runs/{run_id(page)}")
    expect(region(page, "Recommendation")).to_contain_text("is close enough to logged")
    held = region(page, "Against logged").get_by_role("row", name="wrong:latest@system=warm")
    expect(held).to_contain_text("Not close enough")
    expect(region(page, "A pick for each suite")).to_contain_text(re.compile("sky.*Run right"))
    expect(region(page, "System prompts")).to_contain_text("Be terse.")
    page.set_viewport_size(PHONE)
    assert_accessible(page)
