import pytest
from playwright.sync_api import expect

from bakeoff.server.pages import FOLDER
from tests.support.browser import AXE, CHROMIUM, WIDE, chromium
from tests.support.lab import lab, model_store, ollama  # noqa: F401
from tests.support.scripted import Model, ScriptedServer
from tests.support.server import api, server  # noqa: F401

expect.set_options(timeout=60_000)


# Not for the session: Playwright keeps an event loop running, which would break async tests.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    if not (AXE.exists() and FOLDER.exists()):
        pytest.skip("needs `npm ci && npm run build` in frontend/")
    with chromium() as browser:
        yield browser


@pytest.fixture
def errors():
    """What the browser complained of. A test takes out what it provoked; the rest fails it."""
    return []


@pytest.fixture
def page(browser, errors):
    with browser.new_context(viewport=WIDE) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
        assert errors == []


@pytest.fixture
def forgive(errors):
    """Chromium logs every refused request, also one that the page then explains."""

    def forgive(reason):
        errors[:] = [e for e in errors if not (e.startswith("Failed to load") and reason in e)]

    return forgive


@pytest.fixture
def scripted():
    models = {
        "right": Model(answer={"2+2": "It is **4**.", "sky": "Air scatters blue light."}),
        "wrong": Model(answer={"2+2": "It is 5.", "sky": "It is painted."}),
        "slow": Model(tps=8, tokens=4000),
        "critic": Model(mark=4),
    }
    with ScriptedServer(models) as scripted:
        yield scripted
