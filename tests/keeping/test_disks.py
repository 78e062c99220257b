"""A full or read-only disk costs nothing that was stored. The disks are real, small tmpfs."""

import json
import shutil
import stat
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.cli import COMMAND, Cli, sums, write_suite
from tests.support.server import serving, until

FORMAT_1 = Path(__file__).parents[1] / "store/format-1"
UNSHARE = ["unshare", "--map-root-user", "--mount"]


class Disk(Cli):
    """A `Cli` whose data folder is on a disk at `path`, which this process sees at `seen`."""

    def __init__(self, path, pid):
        super().__init__(path / "home")
        self.path, self.seen = path, Path(f"/proc/{pid}/root{path}")
        self._enter = ["nsenter", f"--target={pid}", "--user", "--mount", "--preserve-credentials"]

    def start(self, *arguments):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self._enter, COMMAND, *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, encoding="utf-8", **pipes)

    def become(self, state, spare=0):
        if state == "read-only":
            subprocess.run([*self._enter, "mount", "-o", "remount,ro,bind", self.path], check=True)
            return
        with (self.seen / "filler").open("ab", buffering=0) as filler:
            with suppress(OSError):
                while True:
                    filler.write(bytes(4096))
            filler.truncate(filler.tell() - spare)


@pytest.fixture
def disk(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs a mount namespace of its own")
    (path := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=16m tmpfs "$0" && echo && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*UNSHARE, "sh", "-c", script, path], **pipes) as holder:
        assert holder.stdout.readline()
        yield Disk(path, holder.pid)


def assert_readable(disk, run_id, statuses):
    assert {run["id"]: run["status"] for run in disk.json("history")} == statuses
    exported = json.loads(disk("export", run_id, "--format", "json", "-o", "-").stdout)
    assert disk.json("show", run_id) == exported["report"]
    return exported["report"]


@pytest.mark.parametrize("state", ["full", "read-only"])
def test_a_released_history_is_read_though_it_cannot_be_migrated(disk, run, state):
    (disk.seen / "home").mkdir()
    shutil.copyfile(FORMAT_1 / "history.db", disk.seen / "home/history.db")
    disk.become(state)
    report = assert_readable(disk, "run-0001", {"run-0001": "done", "sweep": "done"})
    assert report["hash"] == json.loads((FORMAT_1 / "run.json").read_text())["hash"]
    assert "BAKEOFF_HOME" in disk(*run, exit_code=1).stderr
    assert (disk.seen / "home/history.db").read_bytes() == (FORMAT_1 / "history.db").read_bytes()


@pytest.mark.parametrize("state", ["full", "read-only"])
def test_history_is_read_though_a_killed_run_cannot_be_closed(disk, run, scripted, state):
    finished = disk.json(*run)
    scripted.fail("stall", prompt="Hang")
    with disk.start(*run[:5], "--prompt", "Hang", "--no-judge") as process:
        until(lambda: scripted.chats[-1].prompt == "Hang")
        process.kill()
    disk.become(state)
    killed = disk.json("history")[0]["id"]
    statuses = {finished["id"]: "done", killed: "interrupted"}
    assert assert_readable(disk, finished["id"], statuses) == finished
    assert "disk" in disk("resume", killed, exit_code=1).stderr


@pytest.mark.parametrize("spare", [150_000, 400_000, 900_000])
def test_a_run_that_fills_the_disk_says_so_and_is_resumed(disk, run, tmp_path, spare):
    finished = disk.json(*run)
    disk.become("full", spare)
    write_suite(tmp_path, sums(60, 4))
    said = disk(*run, "--slots", 8, exit_code=1).stderr
    assert "disk has room" in said and "never retrieved" not in said
    assert disk.json("show", finished["id"]) == finished
    assert disk.json("history")[0]["status"] in ("failed", "interrupted")
    (disk.seen / "filler").unlink()
    assert disk.json("resume", "last")["status"] == "done"


def test_an_export_that_does_not_fit_leaves_the_old_file(disk):
    disk("import", FORMAT_1 / "run.json")
    (backup := disk.seen / "backup.json").write_text("the old backup")
    disk.become("full")
    said = disk("export", "run-0001", "-o", disk.path / "backup.json", exit_code=2).stderr
    assert "No space left" in said
    assert backup.read_text() == "the old backup"
    assert sorted(file.name for file in disk.seen.iterdir()) == ["backup.json", "filler", "home"]


def test_an_export_keeps_the_link_and_the_mode_of_the_file_that_it_replaces(cli, tmp_path):
    cli("import", FORMAT_1 / "run.json")
    (backup := tmp_path / "backup.json").touch(0o600)
    (link := tmp_path / "latest.json").symlink_to(backup)
    cli("export", "run-0001", "-o", link)
    assert link.is_symlink() and stat.S_IMODE(backup.stat().st_mode) == 0o600
    piped = cli("export", "run-0001", "--format", "json", "-o", "/dev/stdout").stdout
    assert piped == backup.read_text()


@pytest.mark.parametrize("released", [False, True])
def test_history_is_private_in_a_folder_that_is_not(cli, released):
    cli.home.mkdir(0o755)
    if released:
        shutil.copyfile(FORMAT_1 / "history.db", cli.home / "history.db")
        (cli.home / "history.db").chmod(0o644)
    with serving(cli.home):
        modes = [stat.S_IMODE(file.stat().st_mode) for file in cli.home.glob("history.db*")]
    assert modes == [0o600] * 3
