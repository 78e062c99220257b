"""The model store's leftovers, a run's hold on a model, and logging out."""

from playwright.sync_api import expect

from bakeoff.records.events import Ended
from tests.server.conftest import install  # noqa: F401
from tests.server.test_partials import leave_partial
from tests.support.browser import assert_accessible, button, field, region
from tests.support.runs import make_run
from tests.support.server import seed, serving, with_store


def test_a_partial_download_is_shown_and_removed_when_asked(page, server):
    old, fresh = leave_partial(server, "a"), leave_partial(server, "b", age_s=-600)
    page.goto(f"{server.url}/models")
    expect(region(page, "Unfinished downloads")).to_contain_text("kB")
    expect(button(page, f"Remove Layer {'b' * 12}")).to_be_disabled()
    assert_accessible(page)
    button(page, f"Remove Layer {'a' * 12}").click()
    assert old.exists()
    button(page, "Remove").click()
    expect(region(page, "Unfinished downloads").get_by_role("listitem")).to_have_count(1)
    assert fresh.exists() and not old.exists()


def test_in_use_ends_with_the_run(page, server, install):  # noqa: F811
    install(server.home / "models", "held:1b")
    seed(server.home, make_run(["held:1b"], run_id="holding")[:3])
    page.goto(f"{server.url}/models")
    expect(page.get_by_text("In use")).to_be_visible()
    with_store(server.home, lambda store: store.append("holding", [Ended(status="cancelled")]))
    expect(page.get_by_text("In use")).to_be_hidden()
    expect(button(page, "Delete held:1b")).to_be_enabled()


def test_logging_out_leaves_neither_access_nor_the_form(page, api, tmp_path, forgive):
    page.goto(api.url)
    expect(page.get_by_text("GiB RAM")).to_be_visible()
    expect(button(page, "Log out")).to_have_count(0)

    with serving(tmp_path / "home", "--require-token") as guarded:
        page.goto(f"{guarded.url}/#token={guarded.token}")
        field(page, "Own prompts").check()
        field(page, "Prompt 1").fill("A private prompt")
        button(page, "Log out").click()
        expect(field(page, "Token")).to_be_visible()
        assert page.context.cookies() == []
        assert "private" not in page.evaluate("JSON.stringify(sessionStorage)")
        page.goto("about:blank")
    forgive("401")
