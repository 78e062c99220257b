"""Gates that make the scripted server behave as other servers do."""

import time
from dataclasses import dataclass


@dataclass
class Reply:
    status: int
    body: object  # Bytes, or what is to be sent as JSON.
    headers: tuple[str, ...] = ()


def refusal(message, status=400, *headers, **details):
    return Reply(status, {"error": {"message": message, **details}}, headers)


def is_chat(logged):
    return bool(logged.body.get("messages"))


def busy(seconds, reply, when=is_chat):
    """Turns every request away for so long, from the first for which `when` holds."""

    def gate(logged):
        if gate.since is None and when(logged):
            gate.since = logged.started
        if gate.since is not None and logged.started - gate.since < seconds:
            gate.turned_away += 1
            return reply
        return None

    gate.since, gate.turned_away = None, 0
    return gate


def hosted_at(base):
    """Has nothing but the OpenAI-compatible API, under `base` in place of /v1."""

    def gate(logged):
        if logged.path not in (f"{base}/models", f"{base}/chat/completions"):
            return refusal("Not found", 404)
        logged.path = "/v1" + logged.path.removeprefix(base)
        return None

    return gate


class LlamaRouter:
    """llama-server in router mode. An order takes effect a moment after it is answered."""

    DELAY_S = 0.1

    def __init__(self, names, broken=()):
        self.company = {name: set() for name in names}  # Who was in memory during its chats.
        self._broken = broken
        self._courses = dict.fromkeys(names, ("unloaded", 0, "unloaded"))

    def state(self, name):
        before, until, after = self._courses[name]
        return before if time.perf_counter() < until else after

    @property
    def in_memory(self):
        return {name for name in self._courses if self.state(name) != "unloaded"}

    def __call__(self, logged):
        name, soon = logged.model, time.perf_counter() + self.DELAY_S
        match logged.path:
            case "/v1/models":
                listed = [
                    {"id": name, "owned_by": "llamacpp", "status": {"value": self.state(name)}}
                    for name in self._courses
                ]
                return Reply(200, {"data": listed})
            case "/models/load":
                ending = "unloaded" if name in self._broken else "loaded"
                self._courses[name] = ("loading", soon, ending)
            case "/models/unload":
                self._courses[name] = ("loaded", soon, "unloaded")
            case "/v1/chat/completions":
                self._courses[name] = ("loaded", 0, "loaded")
                self.company[name] |= self.in_memory - {name}
                return None
            case _:
                return None
        return Reply(200, {"success": True})
