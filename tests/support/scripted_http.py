"""How the scripted server answers one connection."""

import hashlib
import itertools
import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from http.server import BaseHTTPRequestHandler

from tests.support.wire_forms import OllamaForm, OpenAIForm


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


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.script = self.server.script
        self.script.connections.add(self.connection)
        with suppress(OSError):
            if not self.script.stopped.is_set():
                super().handle()
        self.script.connections.discard(self.connection)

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
        if reply := script.gate(logged):
            return self.wfile.write(_response(reply.status, reply.body, reply.headers))
        self.path = logged.path
        given = self.headers.get("Authorization")
        if script.key and given != f"Bearer {script.key}":
            return self.send_error_json(401, f"Incorrect API key provided: {given}")
        if self.path in ("/api/chat", "/api/generate", "/v1/chat/completions", "/api/show"):
            asked = body.get("model") or body.get("name", "")
            if (name := script.find(asked)) is None:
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
            case "/api/delete" if name := script.find(body["model"]):
                del script.models[name]
                return {}
            case "/v1/models":
                listed = [{"id": name, "object": "model"} for name in script.models]
                return {"object": "list", "data": listed}
            case "/scripted/models":
                script.change(body)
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
        form.room = context - form.prompt_tokens
        arrived = time.perf_counter()
        with script.chatting(logged) as fault:
            if (queued := time.perf_counter() - arrived) > 0.02:
                start += queued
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
            if not (group[0][1] and model.thinking_as == "unsent"):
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
            case "repeat_error":
                message = "prediction aborted, token repeat limit reached"
                last = form.line({"error": form.error(message)})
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
            if self.script.stopped.is_set():
                raise ConnectionAbortedError

    def send_json(self, value, status=200):
        self.wfile.write(_response(status, value))

    def send_error_json(self, status, message):
        form = OpenAIForm if self.path.startswith("/v1") else OllamaForm
        self.send_json({"error": form.error(message)}, status)


def tagged(name):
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
    shown = {"details": _details(model), "model_info": info, "capabilities": model.capabilities}
    return shown | {"parameters": model.parameters}


def _head(status, media_type, framing):
    return f"HTTP/1.1 {status} Scripted\r\nContent-Type: {media_type}\r\n{framing}\r\n\r\n".encode()


def _response(status, value, headers=()):
    content = value if isinstance(value, bytes) else json.dumps(value).encode()
    framing = "\r\n".join([*headers, f"Content-Length: {len(content)}"])
    return _head(status, "application/json", framing) + content


def _chunked(data):
    return b"%x\r\n%s\r\n" % (len(data), data)
