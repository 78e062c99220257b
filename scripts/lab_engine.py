"""A Docker engine that lives wholly in one folder."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import docker
import psutil

from bakeoff.runtimes.places.docker_engine import engine_errors


@dataclass(frozen=True)
class PrivateEngine:
    folder: Path

    @property
    def host(self) -> str:
        return f"unix://{self.folder}/docker.sock"

    def start(self) -> None:
        config = self.folder / "daemon.json"
        options = {
            "hosts": [self.host],
            "data-root": str(self.folder / "data"),
            "exec-root": str(self.folder / "run"),
            "pidfile": str(self.folder / "pid"),
            # Apart from any other engine that shares a containerd.
            "containerd-namespace": self.folder.name.replace("_", "0"),
            "shutdown-timeout": 2,
        }
        config.write_text(json.dumps(options))
        with (self.folder / "log").open("ab") as log:
            daemon = subprocess.Popen(
                ["dockerd", "--config-file", config],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        _wait(lambda: daemon.poll() is not None or self._answers())
        if not self._answers():
            last_line = (self.folder / "log").read_text().strip().rpartition("\n")[2]
            raise RuntimeError(f"dockerd did not start: {last_line}")

    def stop(self) -> None:
        """As a system's service manager does it: the containers stop, and are not removed."""
        with suppress(FileNotFoundError, psutil.NoSuchProcess):
            daemon = psutil.Process(int((self.folder / "pid").read_text()))
            if str(self.folder / "daemon.json") in daemon.cmdline():
                daemon.terminate()
                _wait(lambda: daemon.status() == psutil.STATUS_ZOMBIE)

    def restart(self) -> None:
        self.stop()
        self.start()

    def destroy(self) -> None:
        self.stop()
        for mount in reversed(psutil.disk_partitions(all=True)):
            if Path(mount.mountpoint).is_relative_to(self.folder):
                subprocess.run(["umount", "--lazy", mount.mountpoint])
        shutil.rmtree(self.folder)

    def _answers(self) -> bool:
        try:
            docker.APIClient(self.host).close()
        except engine_errors():
            return False
        return True


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
