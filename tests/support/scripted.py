"""A model server of known speed, on a real socket, in both wire formats.

    with ScriptedServer({"fast": Model(tps=200, answer={"2+2": "4"})}) as server:
        server.url, server.openai_url       # Ollama's API, and the OpenAI-compatible one
        server.models["fast"].tps = 100     # holds from the next request
        server.fail("cut", nth=3)           # the third chat from now
        server.chats, server.peak           # what was asked, and the most chats at once

For timing, give it a process of its own with `scripted_process(models)`, or run
`python -m tests.support.scripted --models '{"fast": {"tps": 200}}'`, which prints its URL.
There `POST /scripted/models` (the same JSON), `POST /scripted/fail` (the arguments of `fail`)
and `GET /scripted/log` do what the attributes do.
"""

import argparse
import hashlib
import itertools
import json
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.wire_forms import OllamaForm, OpenAIForm

FAULTS = ("cut", "drop", "error", "refuse", "stall", "trickle", "garbage", "flood", "repeat", "die")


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
    thinking_as: str = "reasoning"  # Or "reasoning_content", "thinking", "inline".
    per_chunk: int = 1
    first_chunk: int | None = None  # Tokens in the first chunk, if not `per_chunk`.
    role_chunk: bool = False
    burst: bool = False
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


@dataclass
class Logged:
    method: str
    path: str
    body: dict
    headers: dict
    started: float = field(default_factory=time.perf_counter)
    ended: float | None = None

    @property
    def model(self):
        return self.body.get("model")

    @property
    def prompt(self):
        return (
            self.body["messages"][-1]["content"] if "messages" in self.body else self.body["prompt"]
        )


class ScriptedServer:
    def __init__(self, models=None, *, port=0, key=None, version="0.24.0", unknown_fields=()):
        self.models = models if models is not None else {"scripted": Model()}
        self.key = key
        self.version = version
        self.unknown_fields = unknown_fields
        self.requests = []
        self.chats = []
        self.loaded = {}
        self.loads = []
        self.peak = 0
        self._active = 0
        self._faults = []
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._connections = set()
        self._http = _Listener(("127.0.0.1", port), _Exchange)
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
        JSON. flood: a line with no end. repeat: Ollama's abort. die: the whole server stops.
        """
        assert kind in FAULTS
        self._faults.append(_Fault(kind, nth, times, model, prompt, after))

    def stop(self):
        if self._stopped.is_set():
            return
        self._stopped.set()
        # The listener wakes for one more connection, and sees that it is to stop.
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", self.port), timeout=1).close()
        self._http.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _serve(self):
        with suppress(OSError, ValueError):
            while not self._stopped.is_set():
                self._http.handle_request()

    def _find(self, name):
        return next((known for known in self.models if _tagged(known) == _tagged(name)), None)

    @contextmanager
    def _chatting(self, logged):
        with self._lock:
            self.chats.append(logged)
            self._active += 1
            self.peak = max(self.peak, self._active)
            due = [fault for fault in self._faults if fault.strikes(logged)]
        try:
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
        if self.model and _tagged(self.model) != _tagged(chat.model):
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


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.script = self.server.script
        self.script._connections.add(self.connection)
        with suppress(OSError):
            if not self.script._stopped.is_set():
                super().handle()
        self.script._connections.discard(self.connection)

    def do_GET(self):
        script = self.script
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        arrived = time.perf_counter()
        body = json.loads(content or "{}")
        for message in body.get("messages", ()):
            if isinstance(parts := message.get("content"), list):
                message["content"] = "".join(part["text"] for part in parts)
        logged = Logged(self.command, self.path, body, dict(self.headers), arrived)
        script.requests.append(logged)
        given = self.headers.get("Authorization")
        if script.key and given != f"Bearer {script.key}":
            return self.send_error_json(401, f"Incorrect API key provided: {given}")
        if self.path in ("/api/chat", "/api/generate", "/v1/chat/completions", "/api/show"):
            asked = body.get("model") or body.get("name", "")
            if (name := script._find(asked)) is None:
                return self.send_error_json(404, f"model '{asked}' not found")
            model = replace(script.models[name])
            if self.path == "/api/show":
                return self.send_json(_shown(model))
            return self.generate(name, model, logged)
        reply = self.look_up(body)
        return self.send_error_json(404, "not found") if reply is None else self.send_json(reply)

    do_POST = do_DELETE = do_GET

    def look_up(self, body):
        script = self.script
        match self.path:
            case "/":
                return "Ollama is running"
            case "/api/version":
                return {"version": script.version}
            case "/api/tags":
                return {"models": [_listed(*named) for named in script.models.items()]}
            case "/api/ps":
                running = [
                    _listed(name, model)
                    | {"size_vram": int(model.size * model.gpu_share), "context_length": context}
                    for name, context in list(script.loaded.items())
                    if (model := script.models.get(name))
                ]
                return {"models": running}
            case "/api/delete" if name := script._find(body["model"]):
                del script.models[name]
                return {}
            case "/v1/models":
                listed = [{"id": name, "object": "model"} for name in script.models]
                return {"object": "list", "data": listed}
            case "/scripted/models":
                for name, changes in body.items():
                    script.models[name] = replace(script.models.get(name, Model()), **changes)
                return {}
            case "/scripted/fail":
                script.fail(**body)
                return {}
            case "/scripted/log":
                return {"chats": [asdict(chat) for chat in script.chats], "peak": script.peak}
        return None

    def generate(self, name, model, logged):
        script, body = self.script, logged.body
        form = (OpenAIForm if self.path.startswith("/v1") else OllamaForm)(logged, model)
        asks = body.get("messages") or body.get("prompt")
        if unknown := [known for known in script.unknown_fields if known in body]:
            return self.send_error_json(400, f"Unrecognized request argument: {unknown[0]}")
        if not asks and body.get("keep_alive") in (0, "0", "0s"):
            script.loaded.pop(name, None)
            return self.send_json(form.delta("", False) | {"done": True, "done_reason": "unload"})
        if body.get("think") and "thinking" not in model.capabilities:
            return self.send_error_json(400, f'"{name}" does not support thinking')
        if model.load_error:
            return self.send_error_json(500, model.load_error)
        start = logged.started
        context = min(body.get("options", {}).get("num_ctx", 4096), model.context)
        if script.loaded.get(name) != context:
            start += model.load_s
            self.wait_until(start)
            script.loaded[name] = context
            script.loads.append(name)
        if not asks:
            return self.send_json(form.delta("", False) | {"done": True, "done_reason": "load"})
        with script._chatting(logged) as fault:
            if form.prompt_tokens > context:
                return self.send_error_json(400, "the input length exceeds the context length")
            if fault and fault.kind == "refuse":
                return self.send_error_json(500, "model runner has unexpectedly stopped")
            first = start + model.ttft_ms / 1000
            if model.prefill_tps:
                first += form.prompt_tokens / model.prefill_tps
            ending = self.stream(form, first, fault) if form.streams else self.whole(form, first)
        # Sent once the chat no longer counts, so that the client's next one cannot overlap it.
        return self.wfile.write(ending)

    def whole(self, form, first):
        tokens, finish = form.reply()
        self.wait_until(first + (len(tokens) - 1) / form.model.tps)
        return _response(200, form.whole(tokens, finish))

    def stream(self, form, first, fault):
        model = form.model
        self.wfile.write(_head(200, form.media_type, "Transfer-Encoding: chunked"))
        if model.role_chunk:
            self.wfile.write(_chunked(form.line(form.delta("", False))))
        tokens, finish = form.reply()
        groups = list(_grouped(tokens, model.first_chunk or model.per_chunk, model.per_chunk))
        sent, held = -len(groups[0]) if groups else 0, b""
        for group in groups[: fault.after] if fault else groups:
            sent += len(group)
            held += _chunked(form.line(form.chunk(group)))
            self.wait_until(first + sent / model.tps)
            if not model.burst:
                self.wfile.write(held)
                held = b""
        if fault:
            return held + self.spoil(form, fault.kind)
        if finish == "stop" and model.counts_eos and not model.burst:
            self.wait_until(first + (sent + 1) / model.tps)
        return held + _chunked(form.ending(len(tokens), finish)) + _chunked(b"")

    def spoil(self, form, kind):
        last = b""
        match kind:
            case "error":
                last = form.line({"error": form.error("model runner has unexpectedly stopped")})
            case "garbage":
                last = b"\xff\x00<html>not a frame</html>\n"
            case "repeat":
                last = form.line(form.delta(" again", False)) * 31
            case "stall":
                self.wait_until(time.perf_counter() + 3600)
            case "trickle":
                for n in itertools.count():
                    self.wait_until(time.perf_counter() + 0.05)
                    self.wfile.write(_chunked(form.line(form.delta(f" {n}", False))))
            case "flood":
                while True:
                    self.wfile.write(_chunked(b"x" * 2**16))
            case "die" | "drop":
                if kind == "die":
                    self.script.stop()
                raise ConnectionAbortedError
        return (_chunked(last) if last else b"") + _chunked(b"")

    def wait_until(self, deadline):
        while (left := deadline - time.perf_counter()) > 0:
            time.sleep(min(left, 0.1))
            if self.script._stopped.is_set():
                raise ConnectionAbortedError

    def send_json(self, value, status=200):
        self.wfile.write(_response(status, value))

    def send_error_json(self, status, message):
        form = OpenAIForm if self.path.startswith("/v1") else OllamaForm
        self.send_json({"error": form.error(message)}, status)


def _tagged(name):
    return name.lower() if ":" in name.rpartition("/")[2] else f"{name.lower()}:latest"


def _grouped(tokens, first, later):
    size = first
    for _, run in itertools.groupby(tokens, key=lambda token: token[1]):
        while group := list(itertools.islice(run, size)):
            yield group
            size = later


def _details(model):
    size = {"parameter_size": "135M", "quantization_level": "Q8_0"}
    return {"format": "gguf", "family": model.family} | size


def _listed(name, model):
    name = name if ":" in name.rpartition("/")[2] else f"{name}:latest"
    digest = model.digest or hashlib.sha256(name.encode()).hexdigest()
    entry = {"name": name, "model": name, "digest": digest, "size": model.size}
    entry |= {"modified_at": "2027-01-01T00:00:00Z", "details": _details(model)}
    return entry | ({"remote_host": "https://models.invalid"} if model.remote else {})


def _shown(model):
    shape = {"context_length": model.context, "block_count": 30, "embedding_length": 576}
    shape |= {"attention.head_count": 9, "attention.head_count_kv": 3}
    info = {"general.architecture": "llama"} | {f"llama.{key}": n for key, n in shape.items()}
    return {"details": _details(model), "model_info": info, "capabilities": model.capabilities}


def _head(status, media_type, framing):
    return f"HTTP/1.1 {status} Scripted\r\nContent-Type: {media_type}\r\n{framing}\r\n\r\n".encode()


def _response(status, value):
    content = json.dumps(value).encode()
    return _head(status, "application/json", f"Content-Length: {len(content)}") + content


def _chunked(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def main():
    parser = argparse.ArgumentParser(description="A model server of known speed.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--models", type=json.loads, default={"scripted": {}})
    arguments = parser.parse_args()
    models = {name: Model(**fields) for name, fields in arguments.models.items()}
    with ScriptedServer(models, port=arguments.port) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        server._stopped.wait()


if __name__ == "__main__":
    main()
