import json
import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from bakeoff.runtimes.ollama.versions import EMBEDDED
from tests.support.cli import COMMAND, Cli, adder, sums
from tests.support.ollamas import stand_in
from tests.support.registry import open_shelf
from tests.support.scripted import ScriptedServer
from tests.support.server import serving


@asynccontextmanager
async def assistant(cli, *options):
    async with Client(
        StdioServerParameters(command=str(COMMAND), args=["mcp", *options], env=cli.env)
    ) as client:

        async def call(tool, refused=False, **arguments):
            result = await client.call_tool(tool, arguments)
            text = "".join(part.text for part in result.content)
            assert result.is_error == refused, text
            return text if refused or not text else json.loads(text)

        call.client = client
        yield call


async def test_a_client_starts_follows_reads_and_compares_runs(cli, scripted):
    run = {
        "models": ["good", "poor"],
        "suite": sums(8),
        "options": {"endpoint": scripted.url, "judge": None},
    }
    async with assistant(cli) as call:
        tools = {tool.name: tool for tool in (await call.client.list_tools()).tools}
        assert all(tool.description for tool in tools.values())
        assert not tools["start_run"].annotations.read_only_hint
        assert (await call("list_models"))["suggestions"]

        first, second = await call("start_run", **run), await call("start_run", **run)
        followed = await call("follow_run", run=second["id"], wait_seconds=200)
        assert followed["status"] == "done" and followed["recommendation"].startswith("Run good")
        assert await call("read_report", run=first["id"]) == cli.json("show", first["id"])
        assert (await call("list_runs"))["total"] == 2

        misses = (await call("list_misses", limit=2))["rows"]
        assert [row["case_id"] for row in misses] == ["sum-1", "sum-2"]
        assert (await call("read_case", case_id="sum-1"))["answers"][1][
            "text"
        ] == "The answer is 0."
        assert (await call("compare_runs", before=first["id"], after="last"))["after"] == second[
            "id"
        ]

        assert "did you mean good" in await call("start_run", True, **run | {"models": ["goood"]})
        assert "repeat" in await call("start_run", True, **run | {"options": {"repeat": 0}})
        assert "There is no run" in await call("read_report", True, run="nope")


async def test_a_run_on_a_server_is_followed_for_a_while_and_cancelled(cli, tmp_path):
    with ScriptedServer({"slow": adder(tps=100)}) as models, serving(tmp_path / "other") as server:
        async with assistant(cli, "--server", server.url) as call:
            options = {"endpoint": models.url, "judge": None}
            await call("start_run", models=["slow"], suite=sums(2000), options=options)
            while not (followed := await call("follow_run", wait_seconds=1))["lanes"]:
                assert followed["status"] in ("queued", "running")
            assert followed["lanes"][0]["entrant"] == "slow"
            await call("cancel_run", run="last")
            assert (await call("follow_run"))["status"] == "cancelled"


async def test_nothing_is_downloaded_unasked(tmp_path):
    stand_in(EMBEDDED).write(tmp_path / "bin")
    cli = Cli(tmp_path / "home", PATH=f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    with open_shelf() as registry:
        layer = {"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:" + "0" * 64}
        manifest = {"config": layer | {"size": 2}, "layers": [layer | {"size": 5_000_000}]}
        registry.files["/v2/library/tiny/manifests/1b"] = json.dumps(manifest).encode()
        run = {
            "models": [f"{registry.host}/library/tiny:1b"],
            "options": {"judge": None, "runtime": "process"},
        }
        async with assistant(cli) as call:
            assert "tiny:1b (5.00 MB) must be downloaded first" in await call(
                "start_run", True, **run
            )
            assert (await call("list_runs"))["total"] == 0
            assert (await call("start_run", **run, downloads=True))["status"] == "queued"
