"""A process for work that no thread can be stopped in, or that needs its own limit on memory.

It is not `multiprocessing`, which would run a user's script again when it starts one.
"""

import atexit
import faulthandler
import json
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bakeoff_judge.checks.limits import CannotGrade

WALL_SECONDS = 120.0
MEMORY_BYTES = 400 * 2**20
IDLE_SECONDS = 60.0
_WATCH_SECONDS = 0.05


class Worker:
    """Calls the function that `module` serves. Safe in any thread, and gone when idle."""

    def __init__(self, module: str, work: str) -> None:
        self._module, self._work = module, work
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._last_used = 0.0
        atexit.register(self._stop)

    def call(self, *arguments: object, cpu_seconds: float) -> Any:
        """Arguments and result are JSON data. Past a limit, raises CannotGrade."""
        with self._lock:
            try:
                process = self._process or self._start()
                assert process.stdin
                process.stdin.write(f"{json.dumps(arguments)}\n".encode())
                process.stdin.flush()
                return self._reply(process.pid, cpu_seconds)
            except BaseException as error:
                self._stop()
                if isinstance(error, OSError):
                    raise CannotGrade(f"{self._work} could not be run: {error}") from None
                raise
            finally:
                self._last_used = time.monotonic()

    def _start(self) -> "subprocess.Popen[bytes]":
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", self._module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._replies = queue.SimpleQueue()
        for job, arguments in ((_relay, (self._replies,)), (self._retire, ())):
            threading.Thread(target=job, args=(process, *arguments), daemon=True).start()
        # Its imports are no answer's time.
        self._reply(process.pid, WALL_SECONDS)
        return process

    def _reply(self, pid: int, cpu_seconds: float) -> Any:
        """The limit is on CPU time, so that a busy machine changes no grade."""
        import psutil

        with suppress(psutil.Error):
            process, deadline = psutil.Process(pid), time.monotonic() + WALL_SECONDS
            cpu_limit = None
            while True:
                with suppress(queue.Empty):
                    if line := self._replies.get(timeout=_WATCH_SECONDS):
                        return json.loads(line)
                    break
                # On Windows, a virtual environment's python only starts the real one.
                family = [process, *process.children()]
                used = sum(sum(each.cpu_times()[:2]) for each in family)
                cpu_limit = cpu_limit or used + cpu_seconds
                if used > cpu_limit:
                    raise CannotGrade(f"{self._work} took over {cpu_seconds:g} s of CPU time")
                if sum(each.memory_info().rss for each in family) > MEMORY_BYTES:
                    raise CannotGrade(f"{self._work} took over {MEMORY_BYTES >> 20} MB of memory")
                if time.monotonic() > deadline:
                    raise CannotGrade(f"the machine was too busy for {self._work}")
        raise CannotGrade(f"the process for {self._work} ended early")

    def _retire(self, process: "subprocess.Popen[bytes]") -> None:
        while self._process is process:
            time.sleep(IDLE_SECONDS / 4)
            with self._lock:
                if self._process is process and time.monotonic() - self._last_used > IDLE_SECONDS:
                    self._stop()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()


def _relay(process: "subprocess.Popen[bytes]", replies: "queue.SimpleQueue[bytes]") -> None:
    assert process.stdout
    with process.stdout as lines:
        for line in lines:
            replies.put(line)
    replies.put(b"")


def serve(function: Callable[..., object]) -> None:
    """The worker's side. It ends when its parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies, sys.stdout = sys.stdout, sys.stderr
    print("null", file=replies, flush=True)
    for line in sys.stdin:
        # A parent that was killed can no longer stop an endless computation.
        faulthandler.dump_traceback_later(2 * WALL_SECONDS, exit=True)
        result = function(*json.loads(line))
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(result), file=replies, flush=True)
