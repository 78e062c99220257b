"""A model server of known speed, on a real socket, in both wire formats.

    with ScriptedServer({"fast": Model(tps=200, answer={"2+2": "4"})}) as server:
        server.url, server.openai_url       # Ollama's API, and the OpenAI-compatible one
        server.models["fast"].tps = 100     # holds from the next request
        server.fail("cut", nth=3)           # the third chat from now
        server.chats, server.peak           # what was asked, and the most chats at once
        server.gate = busy(2)               # see scripted_gates.py

For timing, give it a process of its own with `scripted_process(models)`, or run
`python -m tests.support.scripted --models '{"fast": {"tps": 200}}'`, which prints its URL.
There `POST /scripted/models` (the same JSON), `POST /scripted/fail` (the arguments of `fail`)
and `GET /scripted/log` do what the attributes do.
"""

import argparse
import json
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from http.server import ThreadingHTTPServer
from pathlib import Path

from tests.support.scripted_http import Exchange, tagged

FAULTS = (
    *("cut", "drop", "error", "refuse", "stall", "trickle", "garbage", "flood", "die"),
    *("repeat", "repeat_error"),
)


@dataclass
class Model:
    """A token is a word with the space before it. Token n is due `n / tps` after the first."""

    ttft_ms: float = 5
    tps: float = 2000
    # Text, a function of the last user message, or texts by a part of that message. With none,
    # the model writes `tokens` tokens of filler, or up to the request's cap.
    answer: str | Callable[[str], str | None] | Mapping[str, str] | None = None
    tokens: int = 128
    # Asked for a schema, it fills it with this mark; a function of all messages may give
    # another mark, or the whole reply as text.
    mark: float | Callable[[str], float | str] = 4
    thinking_tokens: int = 0
    # Or "reasoning_content", "thinking", "inline", "template" (which opens the tag), "unsent"
    # (only counted), "empty" (deltas with a running count) or "blocks" (all content is a list).
    thinking_as: str = "reasoning"
    always_thinks: bool = False
    finish_reason: Mapping[str, str] | None = None  # By a part of the prompt, over /v1.
    chars_per_token: float = 4  # Of prompts.
    parameters: str | None = None
    per_chunk: int = 1
    first_chunk: int | None = None  # Tokens in the first chunk, if not `per_chunk`.
    role_chunk: bool = False
    burst: bool = False
    folds_events: bool = False  # Each event's JSON takes several `data:` lines.
    usage: bool = True
    counts_eos: bool = True
    prefill_tps: float | None = None  # Adds the prompt's length to the TTFT.
    load_s: float = 0
    load_error: str | None = None
    capabilities: tuple[str, ...] = ("completion",)
    family: str = "llama"
    size: int = 100_000_000
    gpu_share: float = 0
    context: int = 8192
    digest: str | None = None
    remote: bool = False


class ScriptedServer:
    def __init__(self, models=None, *, port=0, key=None, version="0.24.0", unknown_fields=()):
        self.models = models if models is not None else {"scripted": Model()}
        self.key = key
        self.version = version
        self.unknown_fields = unknown_fields
        # Sees each request first, and may change it or return a `Reply` in the server's place.
        self.gate = lambda logged: None
        self.requests = []
        self.chats = []
        self.loaded = {}
        self.loads = []
        self.peak = 0
        self._active = 0
        self._faults = []
        self._lock = threading.Lock()
        self.slots = threading.Semaphore(256)
        self.stopped = threading.Event()
        self.connections = set()
        self._http = _Listener(("127.0.0.1", port), Exchange)
        self._http.script = self
        self.port = self._http.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.openai_url = f"{self.url}/v1"

    def __enter__(self):
        threading.Thread(target=self._serve, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def fail(self, kind, nth=1, *, times=1, model=None, prompt="", after=3):
        """Spoil `times` chats (None: all) from the `nth` that has this model and part of a
        prompt, each `after` so many chunks.

        cut: a clean end with no last frame. drop: the socket closes. error: an error line.
        refuse: HTTP 500. stall: silence. trickle: tokens for ever. garbage: a line that is not
        JSON. flood: a line with no end. repeat, repeat_error: Ollama's abort, in silence or
        with an error line. die: the whole server stops.
        """
        assert kind in FAULTS
        self._faults.append(_Fault(kind, nth, times, model, prompt, after))

    def change(self, models):
        for name, changes in models.items():
            self.models[name] = replace(self.models.get(name, Model()), **changes)

    def stop(self):
        if self.stopped.is_set():
            return
        self.stopped.set()
        # The listener wakes for one more connection, and sees that it is to stop.
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", self.port), timeout=1).close()
        self._http.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _serve(self):
        with suppress(OSError, ValueError):
            while not self.stopped.is_set():
                self._http.handle_request()

    def find(self, name):
        return next((known for known in self.models if tagged(known) == tagged(name)), None)

    @contextmanager
    def chatting(self, logged):
        with self._lock:
            self.chats.append(logged)
            self._active += 1
            self.peak = max(self.peak, self._active)
            due = [fault for fault in self._faults if fault.strikes(logged)]
        try:
            with self.slots:
                yield due[0] if due else None
        finally:
            with self._lock:
                self._active -= 1
                logged.ended = time.perf_counter()


@contextmanager
def scripted_process(models):
    """The URL of a server in its own process. The models can hold no functions."""
    described = json.dumps({name: asdict(model) for name, model in models.items()})
    command = [sys.executable, "-m", __name__, "--models", described]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@dataclass
class _Fault:
    kind: str
    nth: int
    times: int | None
    model: str | None
    prompt: str
    after: int
    seen: int = 0

    def strikes(self, chat):
        if self.model and tagged(self.model) != tagged(chat.model):
            return False
        if self.prompt not in chat.prompt:
            return False
        self.seen += 1
        return self.nth <= self.seen and (self.times is None or self.seen < self.nth + self.times)


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False
    # A wait that missed the stop would keep the closed port accepting connections.
    timeout = 0.5


def main():
    parser = argparse.ArgumentParser(description="A model server of known speed.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--models", type=json.loads, default={"scripted": {}})
    arguments = parser.parse_args()
    models = {name: Model(**fields) for name, fields in arguments.models.items()}
    with ScriptedServer(models, port=arguments.port) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        server.stopped.wait()


if __name__ == "__main__":
    main()
