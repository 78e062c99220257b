import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, button, field, link, region
from tests.support.lab import STORED_MEDIUM, STORED_SMALL
from tests.support.registry import open_shelf
from tests.support.server import serving

pytestmark = pytest.mark.real


def test_two_real_models_are_run_watched_and_graded(page, tmp_path, ollama, model_store):
    with serving(tmp_path / "home", env={"OLLAMA_MODELS": str(model_store)}) as server:
        page.goto(server.url)
        field(page, "Own prompts").check()
        field(page, "Prompt 1").fill("What is the capital of France?")
        field(page, "Expected answer 1").fill("Paris")
        field(page, "Runtime").select_option("process")
        page.get_by_text("Time and token limits").click()
        field(page, "Tokens per answer").fill("24")
        button(page, "Start run").click()

        expect(region(page, STORED_SMALL).locator(".lane-text")).to_contain_text(re.compile(r"\w"))
        expect(page.get_by_text("Done", exact=True).and_(page.locator("h1 + *"))).to_be_visible(
            timeout=200_000
        )
        rows = field(page, "Leaderboard").locator("tbody tr")
        expect(rows).to_have_count(2)
        report = server.get(f"/api/runs/{page.url.split('/')[4]}")
        assert all(entrant["tps"] and entrant["score"] for entrant in report["entrants"])

        link(page, "Answers").click()
        expect(field(page, f"{STORED_MEDIUM} on 1")).to_contain_text(re.compile("Paris.*Passed"))


def test_a_download_is_cancelled_resumed_and_deleted(page, server, ollama, model_store):
    with open_shelf() as shelf:
        name = shelf.publish("small:1b", model_store)
        shelf.hold_at = 40 * 2**20
        page.goto(f"{server.url}/models")
        field(page, "Model name").fill(name)
        button(page, "Download").click()
        downloads = field(page, "Downloads")
        expect(downloads).to_contain_text(re.compile(r"[\d.]+ MB of \d+ MB · .*B/s"))
        assert_accessible(page)

        button(downloads, "Cancel").click()
        expect(downloads).to_contain_text("Cancelled")
        shelf.release.set()
        button(downloads, "Resume").click()
        button(page, f"Delete {name}").click()
        assert server.get("/api/models")["models"]

        button(page, "Delete").click()
        expect(page.get_by_text("No models yet")).to_be_visible()
        assert not list((server.home / "models").glob("manifests/*/*/*/*"))
