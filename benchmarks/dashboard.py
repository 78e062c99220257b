"""How soon a large result is usable in Chromium, and whether a long live run slows the page.

python -m benchmarks.dashboard [--rounds 5] [--hours 8]
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page

from bakeoff.records.events import Event, Lane, Progress, Started, Telemetry, Text
from tests.support.browser import WIDE, chromium
from tests.support.runs import NAMES, make_run
from tests.support.server import Server, seed, serving, with_store

TARGET_MS = 1000
WATCH_SECONDS = 10
# What the engine writes while one entrant answers: text several times a second, and the rest.
TEXTS_PER_SECOND = 5

MILESTONES = {
    "Result: leaderboard": "table[aria-label=Leaderboard] tbody tr",
    "Result: charts": ".recharts-scatter-symbol",
    "Answers: grid": ".grade-grid tbody tr",
}
# Notes when each milestone is first painted, by the page's own clock.
STOPWATCH = """milestones => {
    window.reached = {};
    new MutationObserver(() => {
        for (const [name, selector] of Object.entries(milestones)) {
            if (name in reached || !document.querySelector(selector)) continue;
            reached[name] = null;
            requestAnimationFrame(() => setTimeout(() => reached[name] = performance.now()));
        }
    }).observe(document, {childList: true, subtree: true});
}"""


def open_result(browser: Browser, url: str) -> dict[str, float]:
    """Milliseconds from the navigation or the click, with an empty browser cache."""
    with browser.new_context(viewport=WIDE) as context:
        page = context.new_page()
        page.add_init_script(f"({STOPWATCH})({MILESTONES})")
        page.goto(url)
        page.wait_for_function("() => reached['Result: charts']", polling=200)
        clicked = page.get_by_role("link", name="Answers").evaluate(
            "link => { const now = performance.now(); link.click(); return now }"
        )
        page.wait_for_function("() => reached['Answers: grid']", polling=200)
        reached = page.evaluate("reached")
    return reached | {"Answers: grid": reached["Answers: grid"] - clicked}


def time_results(browser: Browser, server: Server, rounds: int) -> bool:
    visits: dict[str, list[dict[str, float]]] = {"first visit": [], "again": []}
    for round_number in range(rounds):
        run_id = f"large-{round_number}"
        seed(server.home, make_run(12, 500, run_id=run_id, seed=round_number))
        for times in visits.values():
            times.append(open_result(browser, f"{server.url}/runs/{run_id}"))

    print(f"12 entrants by 500 cases, median of {rounds}")
    for name in MILESTONES:
        medians = (f"{v} {statistics.median(t[name] for t in visits[v]):.0f} ms" for v in visits)
        print(f"  {name:<22}{', '.join(medians)}")
    first = [times["Result: leaderboard"] for times in visits["first visit"]]
    return statistics.median(first) < TARGET_MS


def live_second(second: int, telemetry: Telemetry) -> list[Event]:
    entrant = NAMES[second // 60 % len(NAMES)]
    lanes = tuple(
        Lane(entrant=name, stage="answering", done=second % 500, total=500, tps=40 + second % 9)
        for name in NAMES
    )
    text = Text(entrant=entrant, request=str(second // 60), text=f"word {second} and some more ")
    events = [*[text] * TEXTS_PER_SECOND, Progress(lanes=lanes, seconds_left=second)]
    return events if second % 2 else [*events, telemetry]


def time_live(page: Page, server: Server, hours: float) -> bool:
    events = make_run(12, 0, run_id="night")
    telemetry = next(event for event in events if isinstance(event, Telemetry))
    seed(server.home, [events[0], next(event for event in events if isinstance(event, Started))])
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    clock = 0

    def play(seconds: int) -> None:
        nonlocal clock
        batch = [e for s in range(clock, clock + seconds) for e in live_second(s, telemetry)]
        clock += seconds
        with_store(server.home, lambda store: store.append("night", batch))
        page.get_by_text(f"word {clock - 1} and").wait_for(timeout=600_000)

    def metrics() -> dict[str, float]:
        return {m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]}

    def watch() -> tuple[float, float]:
        """The page's cost while events arrive at their real pace."""
        before = metrics()["TaskDuration"]
        for _ in range(WATCH_SECONDS):
            due = time.monotonic() + 1
            play(1)
            time.sleep(max(0, due - time.monotonic()))
        busy = (metrics()["TaskDuration"] - before) / WATCH_SECONDS
        devtools.send("HeapProfiler.collectGarbage")
        now = metrics()
        heap = now["JSHeapUsedSize"] / 1e6
        print(
            f"  after {clock / 3600:4.1f} h: {busy:.1%} of a core, {heap:.1f} MB of heap, "
            f"{now['Nodes']:.0f} nodes"
        )
        return busy, heap

    print("A live run of 12 entrants, with its events fast-forwarded through the open page")
    page.goto(f"{server.url}/runs/night/live")
    page.locator(".lane").first.wait_for()
    play(720)
    early = watch()
    while clock < hours * 3600:
        play(1800)
    late = watch()
    return all(after < 1.5 * before for before, after in zip(early, late, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--hours", type=float, default=8)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder, "home")) as server,
        chromium() as browser,
    ):
        quick = time_results(browser, server, options.rounds)
        steady = time_live(browser.new_page(viewport=WIDE), server, options.hours)
    return 0 if quick and steady else 1


if __name__ == "__main__":
    sys.exit(main())
