import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
from jupyter_client.manager import start_new_kernel

import bakeoff
from bakeoff.python_api.arguments import Columns, PlanFields
from bakeoff.records.plan import Plan
from bakeoff_judge.importers.reading import ColumnChoice
from tests.support.cli import adder, sums, write_suite
from tests.support.scripted import ScriptedServer
from tests.support.server import serving, until

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.usefixtures("here")


def test_every_public_name_is_there_and_in_the_manual():
    manual = (ROOT / "docs/python.md").read_text("utf-8")
    for name in bakeoff.__all__:
        assert getattr(bakeoff, name)
        assert name.removesuffix("_async") in manual, name


def test_run_takes_every_field_of_a_plan():
    assert set(Columns.__annotations__) == set(ColumnChoice.model_fields)
    options = set(PlanFields.__annotations__) - set(Columns.__annotations__)
    assert options >= set(Plan.model_fields) - {"entrants", "suite"}


def test_a_data_frame_goes_in_and_rows_come_out(cli, scripted):
    frame = pandas.DataFrame(
        {"ask": [f"What is {n} + 100?" for n in range(8)], "sum": [n + 100 for n in range(8)]}
    )
    columns = {"prompt_column": "ask", "expected_column": "sum"}
    report = bakeoff.run(["good", "poor"], frame, endpoint=scripted.url, judge=None, **columns)
    assert report.recommendation.pick == "good"
    assert json.loads(report.model_dump_json()) == cli.json("show", "last")
    assert bakeoff.report() == report
    assert [run.id for run in bakeoff.history()] == [report.id]

    answers = pandas.DataFrame(bakeoff.answers(report))
    assert answers.groupby("entrant")["grade"].mean().to_dict() == {"good": 100, "poor": 25}
    exported = bakeoff.export(report, "answers.csv").decode("utf-8-sig")
    assert exported.splitlines()[0].split(",") == list(answers.columns)


async def test_both_kinds_of_call_work_inside_an_event_loop(scripted, tmp_path):
    options = {"suite": write_suite(tmp_path, sums(2, 1)), "endpoint": scripted.url}
    first = bakeoff.run("good", judge="judge", **options)
    second = await bakeoff.run_async(["good"], judge=None, baseline=first, **options)
    assert (first.judge.judged, second.plan.baseline) == (1, first.id)
    assert (await bakeoff.compare_async(first, "last")).after == second.id


def test_a_run_can_be_left_to_a_server(scripted, tmp_path):
    with serving(tmp_path / "other") as server:
        report = bakeoff.run(
            ["good"], sums(2), endpoint=scripted.url, judge=None, server=server.url
        )
        assert len(bakeoff.answers(report, server=server.url)) == 2
    assert (report.status, bakeoff.history()) == ("done", [])


def test_answers_made_elsewhere_are_graded():
    for answers in (
        {"sum-0": "100", "sum-1": "7"},
        pandas.DataFrame({"id": ["sum-0", "sum-1"], "answer": [100, 7]}),
    ):
        rows = bakeoff.grade(sums(2), answers)
        assert [(row["id"], row["passed"]) for row in rows] == [("sum-0", True), ("sum-1", False)]


@pytest.mark.parametrize(
    ("models", "options", "remedy"),
    [
        (["goood"], {}, "did you mean good"),
        (["good"], {"repeat": 0}, "repeat: .* 1"),
        (["good"], {"tempo": 1}, "tempo: there is no such setting"),
        (["good"], {"suite": [{"expected": 1}]}, "prompt"),
        (["good"], {"suite": 7}, "a name, a file, rows or a data frame"),
    ],
)
def test_bad_input_is_one_kind_of_error_and_leaves_no_run(scripted, models, options, remedy):
    with pytest.raises(bakeoff.InputError, match=remedy):
        bakeoff.run(models, endpoint=scripted.url, judge=None, **options)
    assert bakeoff.history() == []


async def test_a_cancelled_call_keeps_what_was_measured(cli):
    with ScriptedServer({"slow": adder(tps=100)}) as server:
        task = asyncio.create_task(
            bakeoff.run_async(["slow"], sums(500), endpoint=server.url, judge=None)
        )
        await asyncio.to_thread(until, lambda: cli.events("answered"))
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
    report = await bakeoff.report_async()
    assert report.status == "cancelled" and report.entrants[0].counts.answered


def test_ctrl_c_stops_a_script_and_its_run(cli):
    with ScriptedServer({"slow": adder(tps=100)}) as server:
        options = f"endpoint='{server.url}', judge=None"
        # A shell's background jobs start with Ctrl-C ignored.
        code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        code += f"import bakeoff; bakeoff.run(['slow'], {sums(300)}, {options})"
        with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as script:
            until(lambda: cli.events("answered"))
            script.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in script.communicate()[1]
    assert cli.events("ended")[0].status == "cancelled"


def test_the_wheel_works_in_a_jupyter_kernel_outside_the_checkout(scripted, tmp_path):
    site = tmp_path / "site"
    install = ["install", "-q", "--no-deps", "--no-build-isolation", "--target", site, ROOT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    cell = f"""
import bakeoff
options = dict(suite={sums(4)}, endpoint="{scripted.url}", judge=None)
first, second = bakeoff.run(["good", "poor"], **options), await bakeoff.run_async("good", **options)
print(bakeoff.__file__, first.recommendation.pick, second.status)
print(bakeoff.export(first, "pdf").startswith(b"%PDF"))
"""
    manager, client = start_new_kernel(cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
    output = []
    try:
        reply = client.execute_interactive(cell, output_hook=lambda m: output.append(m["content"]))
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok", reply["content"]
    printed = "".join(each["text"] for each in output if each.get("name") == "stdout")
    assert printed.split() == [str(site / "bakeoff/__init__.py"), "good", "done", "True"]
