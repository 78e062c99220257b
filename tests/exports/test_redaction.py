import re
from typing import get_args

import pytest

from bakeoff.archives.archive import read_archive, write_archive
from bakeoff.archives.redaction import describe_share, redact
from bakeoff.records import events as ev
from bakeoff.records.plan import Judge
from bakeoff.records.sample import Options, Sample
from bakeoff.work.report import build_report
from bakeoff_judge.checks.spec import ContainsCheck, NumberCheck
from bakeoff_judge.record import Record
from bakeoff_judge.suite import Case, Suite
from tests.support.runs import Model, make_run, make_suite

# Every text that a shared run may hold. Adding to it is a decision about users' privacy.
SHARED = {
    *("Planned.run_id", "Planned.version", "Planned.suite_hash", "JudgeSeated.key"),
    *("Machine.os", "Machine.cpu", "Gpu.name", "Gpu.driver", "GpuReading.name"),
    *("Entrant.quant", "Entrant.ollama", "Serving.server_version", "Serving.unapplied"),
    "Serving.system_digest",
    *("ModelInfo.digest", "ModelInfo.family", "ModelInfo.parameter_size"),
    *("ModelInfo.quantization", "ModelInfo.capabilities"),
}
MODELS = [
    Model("/home/SECRET/a.gguf", settings={"system": "SECRET", "endpoint": "http://SECRET/v1"}),
    Model("C:\\SECRET\\b.gguf", skill=0.4, thinking=20, settings={"ctx": 8192}),
    Model("SECRET.example/team/c:1b", fails_at=5),
    Model("hf.co/org/d:Q4_K_M", skill=0.9, tps=20, reused=True),
]


def private_run():
    cases = [
        Case(
            id=f"SECRET-{n}",
            prompt="SECRET",
            system="SECRET",
            reference="SECRET",
            category=("SECRET a", "Coding", "SECRET b")[n % 3],
            checks=(NumberCheck(value=987654321), ContainsCheck(value="SECRET")) if n < 9 else (),
            follows="SECRET-0" if n == 1 else None,
        )
        for n in range(14)
    ]
    judge = Judge(model="/SECRET/judge.gguf", prompt="SECRET", endpoint="http://SECRET")
    suite = Suite(name="SECRET", cases=cases)
    *events, ended = make_run(
        MODELS, suite, judge=judge, texts=["SECRET"], endpoint="http://SECRET"
    )
    labels = tuple(model.entrant.label for model in MODELS)
    return [
        *events,
        ev.Starred(entrant=labels[0], case_id="SECRET-12", stars=2),
        ev.Round(entrants=labels, case_ids=[case.id for case in cases]),
        ev.Stepped(entrant=labels[0], ctx=512, sample=Sample(), planted=1, recalled=1),
        ev.Thought(entrant=labels[1], options=Options(temperature=0.6)),
        ev.Dropped(entrant=labels[1], reason="SECRET"),
        ev.Requeued(judge=judge),
        ev.JudgeFailed(reason="SECRET"),
        ev.Progress(lanes=[ev.Lane(entrant=None, detail="SECRET")]),
        ev.Text(entrant=labels[0], request="SECRET", text="SECRET"),
        ended,
    ]


def planted(value, seen):
    """With `SECRET:Type.field` in every field that can hold free text, but names and ids."""
    if isinstance(value, tuple):
        return tuple(planted(each, seen) for each in value)
    if not isinstance(value, Record) or isinstance(value, Suite):
        return value
    changes = {}
    for name, field in type(value).model_fields.items():
        key, old = f"{type(value).__name__}.{name}", getattr(value, name)
        names = ("entrant", "entrants", "case_id", "case_ids", "model")
        identifies = name in names or key in ("ModelInfo.name", "Entrant.name")
        if not identifies and re.search(r"\bstr\b", str(field.annotation)):
            seen.add(key)
            many = "tuple" in str(field.annotation)
            changes[name] = (f"SECRET:{key}",) if many else f"SECRET:{key}"
            if "dict[str, bool]" in str(field.annotation):
                changes[name] = {f"SECRET:{key}": True}
            if isinstance(old, Record):
                changes[name] = old
        else:
            changes[name] = planted(old, seen)
    return value.model_copy(update=changes)


def as_text(events):
    return "".join(event.model_dump_json() for event in events)


def figures_of(value):
    if isinstance(value, dict):
        return {key: figures_of(inner) for key, inner in value.items() if key != "plan"}
    if isinstance(value, list):
        return [figures_of(inner) for inner in value]
    return None if isinstance(value, str) else value


def test_a_secret_in_every_field_survives_only_where_it_is_meant_to():
    events, seen = private_run(), set()
    kinds = set(get_args(get_args(ev.Event)[0]))
    text = as_text(redact([planted(event, seen) for event in events]))

    assert {type(event) for event in events} == kinds
    assert len(seen) > len(SHARED) + 15
    assert set(re.findall(r"SECRET:?([\w.]*)", text)) == SHARED
    assert "987654321" not in text


def test_a_new_field_is_private_until_it_is_listed():
    class Later(ev.Ended):
        note: str
        where: str | None = None
        tags: tuple[str, ...] = ()
        extra: dict[str, str] = {}  # noqa: RUF012

    event = Later(
        status="done", note="SECRET", where="SECRET", tags=["SECRET"], extra={"a": "SECRET"}
    )
    assert "SECRET" not in as_text(redact([event], keep_text=True, keep_host=True))


@pytest.mark.parametrize("keep_text", [False, True])
@pytest.mark.parametrize("keep_host", [False, True])
def test_every_figure_and_the_fingerprint_come_out_the_same(keep_text, keep_host):
    events = private_run()
    shared = read_archive(write_archive(redact(events, keep_text=keep_text, keep_host=keep_host)))
    before, after = build_report(events), build_report(shared)

    assert figures_of(after.model_dump(mode="json")) == figures_of(before.model_dump(mode="json"))
    assert [each.verdict for each in after.entrants] == [each.verdict for each in before.entrants]
    assert after.fingerprint == before.fingerprint
    assert redact(shared) == redact(events)
    assert ("SECRET" in write_archive(shared).decode()) == (keep_text or keep_host)


def test_text_and_hosts_are_kept_each_without_the_other():
    events = make_run([Model("/data/m.gguf")], private=True)
    text, host = as_text(redact(events, keep_text=True)), as_text(redact(events, keep_host=True))

    for words, only_in, not_in in (
        ("eggs", text, host),
        ("workbench", host, text),
        ("/data", host, text),
    ):
        assert words in only_in
        assert words not in not_in


def test_a_built_in_suite_stays_but_its_answers_do_not():
    shared = redact(make_run(texts=["SECRET"]))
    assert shared[0].suite == make_suite()
    assert "SECRET" not in as_text(shared)


def test_the_description_follows_what_the_events_hold():
    events = make_run(private=True)
    plain = describe_share(redact(events))
    with_text = describe_share(redact(events, keep_text=True))

    assert "40 answers to your own suite" in plain[2]
    assert not any(line.startswith("Also sent") for line in plain)
    assert re.match("Not sent: your own prompts.*answers.*host names", plain[-1])
    assert re.match("Also sent: your own prompts.*answers", with_text[-2])
    assert "host names" in with_text[-1]
