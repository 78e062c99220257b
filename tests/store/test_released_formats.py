"""Never write these fixtures again: they stand for the files that users keep."""

import json
import shutil
from pathlib import Path

from bakeoff.app.opening import open_store
from bakeoff.archives.archive import read_archive
from bakeoff.records.plan import Judge
from bakeoff.records.sample import Sample
from bakeoff.scoring.hashes import run_hash
from bakeoff.store.summaries import list_runs
from bakeoff.work.report import build_report
from bakeoff_judge.suite import Suite

FORMAT_1 = Path(__file__).with_name("format-1")
EXPORT = (FORMAT_1 / "run.json").read_bytes()
SWEEP_HASH = "b3b2659eb14fd2e3404b0366c78554ddfbeaa9945502f5e06bcbb3d44d0bda35"


def test_an_export_of_format_1_opens_whole():
    assert run_hash(read_archive(EXPORT)) == json.loads(EXPORT)["hash"]


async def test_a_database_of_format_1_opens_whole(tmp_path):
    shutil.copy(FORMAT_1 / "history.db", tmp_path)
    async with open_store(tmp_path) as store:
        listed = {run.id: run.imported for run in await list_runs(store.connection)}
        assert listed == {"run-0001": False, "sweep": True}
        assert await store.events("run-0001") == read_archive(EXPORT)
        assert build_report(await store.events("sweep")).hash == SWEEP_HASH
        suite = await store.suites.get("mine", Suite)
        assert [[check.type for check in case.checks] for case in suite.cases] == [
            ["number"],
            ["choice"],
        ]
        assert (await store.preferences.get("judge", Judge)).model == "gemma3:12b"
        assert (await store.cache.get("key", Sample)).text == "4"
