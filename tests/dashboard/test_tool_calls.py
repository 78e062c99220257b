"""An answer's calls and their results, beside all that the model was sent."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.cli import Cli
from tests.support.scripted_calls import calling


def test_an_answer_shows_its_calls_and_the_case_its_conversation_and_tools(
    page, api, scripted, tmp_path
):
    scripted.gate = calling(lambda *_: 'find(name="<b>__Ann__</b>") | In Juniper.')
    suite = tmp_path / "agent.yaml"
    suite.write_text(
        "- messages:\n"
        "    - {role: user, content: I work with Ann.}\n"
        "    - {role: assistant, content: Noted.}\n"
        "    - {role: user, content: Find her.}\n"
        "  tools: [{function: {name: find, description: Finds a person.}}]\n"
        "  tool_results: [{name: find, content: Juniper}]\n"
        "  checks: [{type: tool_call, name: find}]\n"
    )
    run = Cli(api.home).json("run", "right", "--endpoint", scripted.url, "--suite", suite)
    page.goto(f"{api.url}/runs/{run['id']}/answers")
    whole = 'Call: find({"name": "<b>__Ann__</b>"})\nResult: Juniper\nIn Juniper.'
    expect(page.get_by_role("article")).to_contain_text(whole)
    for fold, text in (("Whole conversation", "Assistant: Noted."), ("Tools", "Finds a person.")):
        page.get_by_text(fold, exact=True).click()
        expect(page.get_by_text(text)).to_be_visible()
    assert_accessible(page)
