import shutil

from junitparser import JUnitXml

from bakeoff.records.events import Checked, Ended
from bakeoff.work.comparison import compare_runs
from bakeoff_judge.grades import CheckResult
from tests.support.cli import Cli, adder, sums, write_suite
from tests.support.runs import Model, make_run
from tests.support.scripted import ScriptedServer
from tests.support.server import seed, serving


def test_an_entrant_under_the_bar_fails_the_command_and_the_junit(cli, scripted, tmp_path):
    options = ["--endpoint", scripted.url, "--suite", write_suite(tmp_path, sums(8)), "--no-judge"]
    assert cli.json("run", "good", "poor", *options, "--fail-under", 25)["gate"]["under"] == []
    printed = cli("run", "good", "poor", *options, "--fail-under", 25.5, exit_code=1).stdout
    assert "Each entrant needs a Quality of 25.5. Failed: poor has 25.0." in printed
    junit = JUnitXml.fromstring(
        cli("export", "last", "--format", "junit", "-o", "-").stdout.encode()
    )
    gates = {
        test.classname: test.is_passed
        for suite in junit
        for test in suite
        if test.name == "Quality"
    }
    assert gates == {"good": True, "poor": False}


def test_no_quality_never_passes_the_bar(cli, scripted):
    run = ["run", "good", "--endpoint", scripted.url, "--fail-under", 0, "--no-judge"]
    under = cli.json("run", "poor", *run[2:5], 80, *run[6:], "--suite", "quick", exit_code=1)
    assert "under the floor of 80" in under["recommendation"]["sentence"]
    assert cli.json(*run, "--prompt", "Hi", exit_code=1)["gate"]["under"] == ["good"]
    assert "needs a suite" in cli(*run, "--speed-only", exit_code=2).stderr


def test_an_exported_baseline_catches_worse_answers_in_an_empty_history(cli, tmp_path):
    suite, baseline = write_suite(tmp_path, sums(16)), tmp_path / "baseline.json"

    def run(cli, model, *options, exit_code=0):
        with ScriptedServer({"m": model}) as server:
            options = ("--endpoint", server.url, "--suite", suite, "--no-judge", *options)
            return cli("run", "m", *options, exit_code=exit_code)

    run(cli, adder())
    cli("export", "last", "-o", baseline)
    runner = Cli(tmp_path / "runner")
    worse = run(runner, adder(lambda n: n % 4 == 0), "--baseline", baseline, exit_code=1)
    assert "Quality went from 100.0 to 25.0" in worse.stdout
    baseline.write_text(baseline.read_text().replace("The answer", "An answer"))
    assert "checksum" in run(runner, adder(), "--baseline", baseline, exit_code=2).stderr


def test_a_slower_machine_is_no_regression():
    before, after = make_run([Model("a", tps=100)]), make_run([Model("a", tps=50)], run_id="later")
    assert compare_runs(before, after).regressed
    moved = [
        e.model_copy(update={"machine": e.machine.model_copy(update={"cpu": "Another"})})
        if e.type == "started"
        else e
        for e in after
    ]
    comparison = compare_runs(before, moved)
    assert not comparison.regressed and "two machines" in comparison.sentence


def misgraded(cli, scripted, tmp_path):
    """A run, and its copy in which the first graders failed every answer."""
    suite = write_suite(tmp_path, sums(8))
    cli("run", "good", "--endpoint", scripted.url, "--suite", suite, "--no-judge")
    events = cli.events("planned", "started", "served", "probed", "timed", "answered", "checked")
    wrong = CheckResult(passed=False, reason="misread")
    old = [
        Checked(entrant=e.entrant, case_id=e.case_id, result=wrong) if e.type == "checked" else e
        for e in events[1:]
    ]
    seed(cli.home, [events[0].model_copy(update={"run_id": "old-run"}), *old, Ended(status="done")])
    return events[0].run_id


def test_regrading_brings_an_old_run_onto_todays_board(cli, scripted, tmp_path):
    new = misgraded(cli, scripted, tmp_path)
    old = cli.json("show", "old-run")
    assert old["entrants"][0]["quality"] == 0 and "bakeoff regrade old-run" in old["notes"][0]
    assert sorted(result["board"]["graders"] for result in cli.json("leaderboard")) == [[1], [2]]
    assert "graders v1" in cli("leaderboard").stdout
    assert cli.json("compare", new, "old-run")["entrants"][0]["flips"] == []

    asked = len(scripted.requests)
    assert "good passes 8 checks, in place of 0" in cli("regrade", "old-run").stderr
    report = cli.json("show", "old-run")
    assert (report["entrants"][0]["quality"], report["notes"]) == (100, [])
    assert len({result["board"]["key"] for result in cli.json("leaderboard")}) == 1
    with serving(cli.home) as server:
        assert server.http.post("/api/runs/old-run/regrade").json() == report
    assert len(scripted.requests) == asked


def test_regrading_a_released_history_keeps_every_answer_graded(shared, cli):
    cli.home.mkdir()
    shutil.copyfile(shared / "released/gpu-history.db", cli.home / "history.db")
    run = next(run for run in cli.json("history") if run["suite"] == "quick")
    before, after = cli.json("show", run["id"]), cli.json("regrade", run["id"])
    assert (before["suite"]["graders"], after["suite"]["graders"]) == ([1], [2])
    assert (after["judge"], after["duration_s"]) == (before["judge"], before["duration_s"])
    assert [e["counts"]["graded"] for e in after["entrants"]] == [
        e["counts"]["graded"] for e in before["entrants"]
    ]
