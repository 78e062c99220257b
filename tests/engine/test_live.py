from bakeoff.records.run import Run
from bakeoff.serving.live import Live
from tests.support.runs import Model, make_run


def test_no_time_left_is_given_while_a_model_is_being_timed():
    live = Live(["first", "second"])
    for label in ("first", "second"):
        live.expect(label, 0, 2)
    live.stage("first", "answering")
    live.advance("first")
    assert live.drain()[-1].seconds_left is not None
    live.stage("second", "probing")
    assert live.drain()[-1].seconds_left is None


def test_a_lane_that_has_not_begun_is_expected_at_its_own_speed(monkeypatch):
    run = Run.from_events(
        make_run([Model("slow", tps=10, jitter=0), Model("fast", tps=100, jitter=0)])
    )
    live, now = Live(list(run.entrants)), 0
    monkeypatch.setattr("bakeoff.serving.live.monotonic", lambda: now)
    for label, state in run.entrants.items():
        live.show_totals(run, state)
        live.expect(label, 0, 10)
    live.stage("slow", "answering")
    now = 60
    live.advance("slow")
    assert live.drain()[-1].seconds_left == 9 * 60 + 10 * 6
