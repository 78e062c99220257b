"""The local form and the one that speaks to a server do the same."""

import inspect

import pytest

from bakeoff.app.either_form import see_through
from bakeoff.app.local import LocalApp, open_local
from bakeoff.app.remote import RemoteApp, open_remote
from bakeoff.records.errors import NotFoundError
from bakeoff.records.events import Starred
from bakeoff.records.plan import Judge, Plan, Weights
from tests.support.server import serving


def test_both_forms_have_the_same_methods():
    def methods(form):
        public = {name: method for name, method in vars(form).items() if name[0] != "_"}
        return {name: list(inspect.signature(each).parameters) for name, each in public.items()}

    local, remote = methods(LocalApp), methods(RemoteApp)
    assert local.keys() - {"machine"} == remote.keys()
    assert {name: local[name][: len(taken)] for name, taken in remote.items()} == remote


async def test_a_run_made_through_a_server_reads_the_same_in_both_forms(settings, plan):
    with serving(settings.home) as server:
        async with open_remote(server.url, settings) as remote, open_local(settings) as local:
            seen = []
            run_id = await remote.start(Plan.model_validate(plan))
            await see_through(remote, run_id, seen.append)
            assert (seen[0].type, seen[-1].type, seen[-1].status) == ("planned", "ended", "done")

            await remote.judge_again(run_id, Judge(model="judge"))
            await remote.follow(run_id)
            await remote.resume(run_id)
            await remote.star(run_id, Starred(entrant="poor", case_id="sum-1", stars=5))
            report = await local.report(run_id)
            assert (report.judge.judged, report.entrants[1].counts.starred) == (2, 1)

            for name, *arguments in [
                ("find", "last"),
                ("history", "sums", 5),
                ("history",),
                ("summary", run_id),
                ("events", run_id),
                ("report", run_id),
                ("report", run_id, Weights(tps=1, ttft=0, quality=0)),
                ("grid", run_id),
                ("case", run_id, "sum-1"),
                ("compare", run_id, run_id),
                ("export", run_id, "csv"),
                ("default_judge",),
                ("current_judge", run_id),
                ("models",),
                ("suites",),
                ("suite", "quick"),
            ]:
                theirs, ours = [await getattr(app, name)(*arguments) for app in (remote, local)]
                assert theirs == ours, name

            archive = (await local.export(run_id, "json")).content
            await remote.delete(run_id)
            for app in (remote, local):
                with pytest.raises(NotFoundError):
                    await app.report(run_id)
            assert (await remote.receive(archive)).new
            assert (await local.report(run_id)).hash == report.hash
