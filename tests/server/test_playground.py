from concurrent.futures import ThreadPoolExecutor, wait
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from filelock import FileLock

from tests.support.scripted import Model, ScriptedServer
from tests.support.server import messages, until

KEY = "sk-never-to-be-seen"


def side(url, model, **fields):
    return {"url": url, "model": model, "messages": [{"role": "user", "content": "Hi"}]} | fields


def converse(server, *sides):
    with server.http.stream("POST", "/api/playground", json={"sides": sides}) as response:
        return [event for _, event in messages(response.raise_for_status())]


def test_two_endpoints_answer_at_once_and_each_is_timed(api):
    models = {"a": Model(answer="one two three " * 10, tps=100), "b": Model(tokens=30, tps=100)}
    with ScriptedServer(models, key=KEY) as scripted:
        events = converse(api, *(side(scripted.openai_url, name, key=KEY) for name in models))
        assert scripted.peak == 2
    for index in (0, 1):
        *texts, reply = (event for event in events if event["side"] == index)
        assert len(texts) > 1
        assert "".join(text["text"] for text in texts).strip() == reply["sample"]["text"].strip()
        assert reply["tps"] > 0 and reply["sample"]["ttft_ms"] >= 5


def test_one_side_fails_alone_and_its_key_is_never_echoed_logged_or_stored(api, scripted):
    with ScriptedServer(key="another") as locked:
        refused = side(locked.openai_url, "scripted", key=KEY)
        events = converse(api, refused, side(scripted.openai_url, "right"))
        listing = api.http.post("/api/endpoint-models", json={"url": locked.url, "key": KEY})
    failures = {e["side"]: e["sample"]["failure"] for e in events if e["type"] == "reply"}
    assert "denied" in failures[0]["message"] and failures[1] is None
    invalid = [
        api.http.post("/api/playground", json={"sides": [refused | change]})
        for change in ({"messages": []}, {"key": KEY * 1000}, {"url": f"http://a:{KEY}@localhost"})
    ]
    assert [response.status_code for response in (listing, *invalid)] == [424, 422, 422, 422]
    assert KEY not in str([events, listing.text, *(response.text for response in invalid)])
    files = [api.log, *(path for path in api.home.rglob("*") if path.is_file())]
    assert not [path for path in files if KEY.encode() in path.read_bytes()]


def test_a_redirect_is_not_followed(api, scripted):
    class Redirect(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(307)
            self.send_header("Location", scripted.url + self.path)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirect) as redirector:
        Thread(target=redirector.handle_request).start()
        (reply,) = converse(api, side(f"http://127.0.0.1:{redirector.server_port}/v1", "right"))
    assert "redirects" in reply["sample"]["failure"]["message"]
    assert not scripted.requests


def test_closing_the_stream_stops_the_model(api, scripted):
    body = {"sides": [side(scripted.openai_url, "slow")]}
    with api.http.stream("POST", "/api/playground", json=body) as response:
        next(messages(response))
    until(lambda: scripted.chats[0].ended, seconds=10)


def test_a_local_model_waits_while_a_run_times_another(api, scripted):
    with ThreadPoolExecutor() as pool:
        with FileLock(api.home / "playground.lock"):
            reply = pool.submit(converse, api, side(scripted.openai_url, "right"))
            assert not wait([reply], timeout=1).done and not scripted.chats
        assert reply.result(30)[-1]["sample"]["failure"] is None


def test_a_long_wait_for_the_machine_ends_with_the_reason(api, scripted):
    with FileLock(api.home / "playground.lock"):
        (reply,) = converse(api, side(scripted.openai_url, "right"))
    assert "being timed" in reply["sample"]["failure"]["message"] and not scripted.chats


def test_an_endpoints_models_are_listed(api, scripted):
    models = api.http.post("/api/endpoint-models", json={"url": scripted.openai_url}).json()
    assert len(models) == len(scripted.models)


def test_each_reply_is_sampled_afresh(api, scripted):
    for _ in range(3):
        converse(api, side(scripted.openai_url, "right"))
    assert len({chat.body["seed"] for chat in scripted.chats}) == 3


def test_a_key_that_cannot_be_sent_fails_its_own_side(api, scripted):
    sides = side(scripted.url, "scripted", key="kéy"), side(scripted.url, "right")
    replies = [event for event in converse(api, *sides) if event["type"] == "reply"]
    failures = {reply["side"]: reply["sample"]["failure"] for reply in replies}
    assert "copy it again" in failures[0]["message"] and failures[1] is None
