from datetime import timedelta
from typing import get_args

import pytest
from pytest import approx

from bakeoff.archives.redaction import redact
from bakeoff.records import events as ev
from bakeoff.records.errors import InputError
from bakeoff.records.plan import Judge, Plan, Work
from bakeoff.records.run import Run
from bakeoff.records.sample import Sample
from bakeoff.scoring.hashes import run_hash
from bakeoff.work.kinds import KINDS
from bakeoff.work.report import build_report
from tests.support.runs import LAPTOP, Model, make_run, make_suite


def first(events, kind):
    return next(event for event in events if isinstance(event, kind))


def test_a_resume_finds_the_failed_and_the_unasked_cases():
    run = Run.from_events(make_run([Model("a", fails_at=17)]))
    assert run.entrants["a"].failed
    run.apply(ev.Requeued())
    assert (run.status, run.entrants["a"].failed) == ("queued", None)
    assert [case.id for case in run.unanswered("a")] == ["case-18", "case-19", "case-20"]


def test_grading_again_leaves_failures_standing():
    run = Run.from_events(make_run([Model("a", fails_at=17)]))
    run.apply(ev.Requeued(judge=Judge(model="other")))
    assert run.entrants["a"].failed
    assert (run.judge_only, run.judge_at_work.model) == (True, "other")


def test_a_new_serving_for_probes_abandons_the_earlier_ones():
    events = make_run(["a"])
    run, served = Run.from_events(events), first(events, ev.Served)
    run.apply(served.model_copy(update={"purpose": "answers"}))
    assert len(run.entrants["a"].probes) == 4
    run.apply(served)
    assert (run.entrants["a"].probes, run.entrants["a"].timed) == ([], None)


def test_only_another_judge_voids_the_marks():
    events = make_run(["a"])
    run, seated = Run.from_events(events), first(events, ev.JudgeSeated)
    run.apply(seated)
    assert len(run.entrants["a"].judgements) == 6
    run.apply(seated.model_copy(update={"key": "other"}))
    assert not run.entrants["a"].judgements


def test_a_new_answer_does_not_inherit_the_old_ones_grades():
    run = Run.from_events(make_run(["a"]))
    run.apply(ev.Starred(entrant="a", case_id="case-1", stars=5))
    run.apply(ev.Answered(entrant="a", case_id="case-1", sample=Sample(text="new")))
    assert "case-1" not in run.entrants["a"].checks | run.entrants["a"].stars


def test_with_rounds_an_entrant_owes_only_its_own():
    run = Run(make_run(["a", "b"])[0])
    run.apply(ev.Round(entrants=("a", "b"), case_ids=("case-9",)))
    run.apply(ev.Round(entrants=("a",), case_ids=("case-2",)))
    assert [[case.id for case in run.owed(label)] for label in "ab"] == [
        ["case-2", "case-9"],
        ["case-9"],
    ]


def test_duration_leaves_out_the_queue_and_the_night_before_a_resume():
    planned = make_run(["a"])[0]

    def at(seconds):
        return planned.at + timedelta(seconds=seconds)

    events = [
        planned,
        ev.Started(at=at(100), machine=LAPTOP, mode="sequential"),
        ev.Timed(at=at(130), entrant="a"),
        ev.Ended(at=at(9000), status="interrupted"),
        ev.Requeued(at=at(9500)),
        ev.Started(at=at(9600), machine=LAPTOP, mode="sequential"),
        ev.Ended(at=at(9612), status="done"),
        ev.Starred(at=at(20_000), entrant="a", case_id="case-1", stars=1),
    ]
    assert Run.from_events(events).duration_s == approx(42)


def test_events_that_are_not_a_run_are_refused():
    events = make_run(["a"])
    for broken in ([], events[1:], [*events, ev.Timed(entrant="stranger")]):
        with pytest.raises(InputError):
            Run.from_events(broken)


@pytest.mark.parametrize("options", [{"cases": 7}, {"cases": 0}, {"sweep": True}])
def test_every_prefix_of_a_run_has_a_report_whether_it_goes_on_or_was_cut(options):
    events = make_run([Model("a", thinking=50), Model("b", fails_at=2), "c"], **options)
    for length in range(1, len(events)):
        assert build_report(events[:length]).recommendation.incomplete
        cut = build_report([*events[:length], ev.Ended(status="interrupted")])
        assert "incomplete" in cut.recommendation.sentence
        assert not {"waiting", "running"} & {entrant.status for entrant in cut.entrants}


def test_the_hash_survives_storage_and_ignores_live_events():
    events = make_run()
    stored = [ev.event_adapter().validate_json(event.model_dump_json()) for event in events]
    live = [ev.Progress(lanes=()), ev.Text(entrant="a", request="1", text="Hi")]
    assert run_hash([*stored[:5], *live, *stored[5:]]) == run_hash(events)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"passed":false', '"passed":true'),
        ('"passed":false', '"passed":null'),
        ("Each box", "Every box"),
        ("09:30:00.010000", "09:30:00.010001"),
        ('"warmup":true', '"warmup":false'),
        ('"type":"contains"', '"type":"equals"'),
    ],
)
def test_any_edit_changes_the_hash(old, new):
    lines = "\n".join(event.model_dump_json() for event in make_run())
    number = '"type":"number","value":24,"tolerance":0.0,"unit":null'
    assert number in lines
    lines = lines.replace(number, '"type":"contains","value":"24"')
    assert old in lines

    def hash_of(text):
        return run_hash([ev.event_adapter().validate_json(line) for line in text.splitlines()])

    assert hash_of(lines.replace(old, new, 1)) != hash_of(lines)


def test_a_field_that_a_later_release_adds_leaves_the_hash_alone():
    class LaterEnded(ev.Ended):
        witnesses: tuple[str, ...] = ()

    *events, ended = make_run()
    assert run_hash([*events, LaterEnded(**dict(ended))]) == run_hash([*events, ended])


def test_the_fingerprint_covers_suite_digests_and_settings_but_not_the_machine_or_results():
    def fingerprint(models=("a", "b"), **options):
        return build_report(make_run(models, **options)).fingerprint

    base = fingerprint()
    assert fingerprint(("b", "a"), seed=2, machine=LAPTOP) == base
    others = {
        fingerprint(cases=21),
        fingerprint(max_tokens=100),
        fingerprint(judge="other"),
        fingerprint(("a", Model("b", settings={"ctx": 8192, "name": "b"}))),
        fingerprint(("a", Model("b", serving={"model": {"name": "b", "digest": "new"}}))),
    }
    assert len(others - {base}) == 5


def test_a_shared_run_keeps_its_fingerprint_and_its_figures():
    models = [Model("/home/me/a.gguf"), Model("b", thinking=9, settings={"system": "Be brief."})]
    events = make_run(models, make_suite(categories=("Math", "billing"), private=True))
    own, shared = build_report(events), build_report(redact(events))
    assert shared.fingerprint == own.fingerprint
    for figure in ("score", "score_interval", "verdict", "counts", "cost"):
        assert [getattr(each, figure) for each in shared.entrants] == [
            getattr(each, figure) for each in own.entrants
        ]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({}, "answers"),
        ({"suite": "standard", "speed_only": True}, "speed"),
        ({"suite": "standard", "speed_only": True, "sweep": {}}, "context"),
    ],
)
def test_a_plan_holds_one_kind_of_work_and_stores_only_the_fields_that_spell_it(fields, kind):
    plan = Plan(entrants=["a"], **fields)
    assert plan.work.kind == kind
    assert plan.model_dump(exclude={"entrants"}, exclude_defaults=True) == fields


def test_every_kind_of_work_that_a_plan_can_hold_can_be_run():
    assert {work.kind for work in get_args(Work)} == set(KINDS)
