import asyncio
from itertools import pairwise

import pytest

from bakeoff.engine import execution
from bakeoff.records.errors import InputError
from bakeoff.records.hardware import Energy
from bakeoff.records.plan import Judge
from bakeoff.store.locks import exclusively
from bakeoff.telemetry.monitor import Monitor
from tests.support.cli import adder, sums
from tests.support.scripted import Model

JUDGE = {"model": "judge"}


def probes(scripted):
    return [chat for chat in scripted.chats if "harbour town" in chat.prompt]


def asked(scripted, part="What is"):
    return [chat for chat in scripted.chats if chat.prompt.startswith(part)]


@pytest.mark.parametrize("api", ["url", "openai_url"])
async def test_a_run_times_grades_judges_and_names_the_winner(run, scripted, api):
    outcome = await run(
        "poor", "good", cases=sums(8, 2), judge=JUDGE, endpoint=getattr(scripted, api)
    )
    good, poor = outcome.report.entrants
    assert (outcome.report.status, good.name, poor.name) == ("done", "good", "poor")
    assert (good.checks, poor.checks) == (100, 25)
    assert good.judge == pytest.approx((50 + 87.5) / 2, abs=1)
    assert good.quality == pytest.approx((8 * 100 + 2 * good.judge) / 10)
    assert outcome.report.recommendation.pick == "good"


async def test_each_model_loads_once_and_the_judge_comes_after_all_are_gone(run, scripted):
    await run("good", "poor", cases=sums(4, 2), judge=JUDGE)
    order = [chat.model.partition(":")[0] for chat in scripted.chats]
    assert list(dict.fromkeys(order)) == ["good", "poor", "judge"]
    assert sum(a != b for a, b in pairwise(order)) == 2
    assert len(scripted.loads) == 3
    assert not scripted.loaded


async def test_probes_take_turns_in_parallel_mode_and_answers_overlap(run, scripted):
    scripted.models["good"].tps = scripted.models["poor"].tps = 200
    outcome = await run("good", "poor", mode="parallel")
    for probe in probes(scripted):
        others = [chat for chat in scripted.chats if chat is not probe]
        assert not any(probe.started < chat.started < probe.ended - 0.02 for chat in others)
    assert scripted.peak >= 2
    assert not any(answer.alone for answer in outcome.of("answered"))


async def test_no_two_probes_start_alike_and_scored_prompts_stay_as_they_are(run, scripted):
    await run("good")
    starts = [chat.prompt[:8] for chat in probes(scripted)]
    assert len(set(starts)) == len(starts) >= 4
    assert [chat.prompt for chat in asked(scripted)] == [case["prompt"] for case in sums(8)]


async def test_slots_batch_the_answers_but_never_the_probes(run, scripted):
    scripted.models["good"].tps = 100
    scripted.models["good"].tokens = 8
    outcome = await run("good", slots=4)
    assert scripted.peak >= 4
    assert all(a.ended - 0.02 <= b.started for a, b in pairwise(probes(scripted)))
    assert outcome.entrants["good"].quality == 100


async def test_a_batch_asks_long_answers_first_and_lookalikes_together(run, scripted):
    words = ["Name", "List"] * 8
    cases = [{"prompt": f"{word} {n}", "max_tokens": 8} for n, word in enumerate(words)]
    cases += [{"prompt": f"Write {n}", "max_tokens": 16} for n in range(4)]
    await run("good", cases=cases, slots=2)
    order = [chat.prompt.split()[0] for chat in scripted.chats if chat.prompt[-1].isdigit()]
    # Two that are sent together may arrive either way round.
    assert {*order[:3]} == {"Write"}
    assert {*order[5:11]} == {"List"}
    assert {*order[13:]} == {"Name"}


async def test_a_thinker_is_flagged_and_gets_a_budget_of_its_own(run, scripted):
    scripted.models["deep"] = adder(thinking_tokens=40, capabilities=("completion", "thinking"))
    outcome = await run("deep", "deep@think=off", "good@think=on", thinking_tokens=100)
    caps = {
        (c.model[:4], c.body.get("think"), c.body["options"]["num_predict"])
        for c in asked(scripted)
    }
    assert caps == {("deep", True, 112), ("deep", False, 12), ("good", None, 12)}
    assert (outcome.entrants["deep"].think, outcome.entrants["deep"].quality) == (True, 100)
    assert "cannot think" in str(outcome.entrants["good@think=on"].warnings)


async def test_a_loop_is_cut_short_unless_repetition_may_be_the_task(run, scripted):
    lines = " ".join(["I will not talk."] * 100)
    scripted.models["good"].answer = {"lines": lines}
    prompt = "Write the hundred lines."
    for expected, finish in ((7, "repeat"), (None, "stop")):
        (answered,) = (await run("good", cases=[{"prompt": prompt, "expected": expected}])).of(
            "answered"
        )
        assert (answered.sample.finish, answered.reused) == (finish, False)
    assert answered.sample.text == lines


async def test_a_second_turn_carries_the_entrants_own_first_answer(run, scripted):
    cases = [*sums(1), {"id": "next", "prompt": "And why?", "follows": "sum-0"}]
    await run("good@system=Be brief.", cases=cases, slots=4)
    (chat,) = asked(scripted, "And why?")
    sent = [message["content"] for message in chat.body["messages"]]
    assert sent == ["Be brief.", "What is 0 + 100?", "The answer is 100.", "And why?"]


async def test_the_context_grows_to_hold_a_long_prompt(run, scripted):
    outcome = await run("good", cases=[{"prompt": "word " * 5000, "expected": 1}])
    assert outcome.entrants["good"].serving.options.num_ctx == 8192
    assert outcome.entrants["good"].counts.failed == 0


async def test_the_wait_for_a_reused_answer_includes_reading_its_long_prompt(run, scripted):
    scripted.models["good"].ttft_ms = 100
    cases = [{"prompt": "word " * 1500, "expected": 1, "max_tokens": 8}]
    await run("good", cases=cases)
    # The server says that it reads a probe's 70 tokens in 100 ms, and this prompt has 1,876.
    assert 2.4 < (await run("good", cases=cases)).entrants["good"].wait_s < 3.2


async def test_a_named_entrants_system_prompt_is_part_of_the_fingerprint(run):
    one, other = [await run(f"good@name=a,system={text}") for text in ("Be kind.", "Be brief.")]
    assert one.report.fingerprint != other.report.fingerprint


async def test_a_prompt_longer_than_the_context_is_a_named_failure(run):
    cases = [*sums(8), {"id": "long", "prompt": "word " * 5000, "expected": 1}]
    outcome = await run("good@ctx=512", cases=cases)
    assert outcome.of("answered")[-1].sample.failure.kind == "too_long"
    assert (outcome.report.status, outcome.report.entrants[0].quality) == ("incomplete", 100)


async def test_entrants_on_different_endpoints_meet_in_one_run(run, scripted):
    outcome = await run("good", f"good@endpoint={scripted.openai_url},name=other")
    assert {e.name: e.serving.api for e in outcome.report.entrants} == {
        "good": "ollama",
        "other": "openai",
    }


async def test_answers_and_verdicts_are_reused_but_timings_never(run, scripted):
    first = await run("good", cases=sums(4, 2), judge=JUDGE)
    scripted.chats.clear()
    scripted.loads.clear()
    second = await run("good", cases=sums(4, 2), judge=JUDGE)
    assert scripted.chats == probes(scripted) != []
    assert len(scripted.loads) == 1
    assert all(event.reused for event in second.of("answered") + second.of("judged"))
    assert all(event.sample.total_ms is None for event in second.of("answered"))
    assert second.entrants["good"].quality == first.entrants["good"].quality


@pytest.mark.parametrize("change", ["digest", "version", "setting", "no cache", "deleted"])
async def test_an_answer_is_asked_again_when_anything_behind_it_differs(
    run, scripted, store, change
):
    first = await run("good")
    if change == "digest":
        scripted.models["good"].digest = "f" * 64
    elif change == "version":
        scripted.version = "0.25.0"
    elif change == "deleted":
        await store.delete(first.report.id)
    await run("good@ctx=2048" if change == "setting" else "good", cache=change != "no cache")
    assert len(asked(scripted)) == 16


async def test_a_judge_that_marks_everything_alike_does_not_decide(run, scripted):
    scripted.models["judge"] = Model(mark=4)
    outcome = await run("poor", cases=sums(8, 4), judge=JUDGE)
    assert (outcome.report.judge.counted, outcome.report.judge.audit.trusted) == (False, False)
    assert (outcome.entrants["poor"].quality, outcome.entrants["poor"].judge) == (25, 75)


async def test_a_missing_judge_keeps_the_rest_and_can_grade_later(run, again, scripted):
    first = await run("good", cases=sums(4, 2), judge={"model": "jugde"})
    assert (first.report.status, first.entrants["good"].quality) == ("incomplete", 100)
    assert "did you mean judge" in first.of("judge_failed")[0].reason
    scripted.chats.clear()
    later = await again(first, Judge(model="judge"))
    assert (later.report.status, later.report.judge.judged) == ("done", 2)
    assert {chat.model.partition(":")[0] for chat in scripted.chats} == {"judge"}


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("god", "did you mean good"), ("far", "someone else's machine"), ("embed", "not a chat")],
)
async def test_a_model_that_cannot_run_is_refused_before_any_work(run, scripted, name, remedy):
    scripted.models |= {"far": Model(remote=True), "embed": Model(capabilities=("embedding",))}
    with pytest.raises(InputError, match=remedy):
        await run("good", name)
    assert not scripted.chats


async def test_until_sure_stops_early_with_the_same_winner(run):
    outcome = await run("poor", "good", cases=sums(300), until_sure=True, slots=8)
    assert (outcome.report.status, outcome.report.recommendation.pick) == ("done", "good")
    assert outcome.entrants["poor"].status == "dropped"
    assert len(outcome.of("answered")) <= 2 * 300 / 3


@pytest.mark.parametrize("judge", [None, JUDGE])
async def test_rounds_draw_open_cases_early_only_if_a_judge_will_mark_them(run, judge):
    outcome = await run("poor", "good", cases=sums(100, 50), until_sure=True, judge=judge, slots=8)
    first = outcome.of("round")[0].case_ids
    assert any(case_id.startswith("open") for case_id in first) == bool(judge)


@pytest.mark.timing
async def test_a_budget_gives_all_the_same_cases_and_ends_in_time(run, scripted):
    for name in ("good", "poor"):
        scripted.models[name].tps, scripted.models[name].tokens = 100, 8
    outcome = await run("good", "poor", cases=sums(1000), budget_s=3)
    good, poor = (entrant.counts.graded for entrant in outcome.report.entrants)
    assert (outcome.report.status, good) == ("done", poor)
    assert good >= 15
    assert outcome.report.duration_s < 3.3


async def test_a_sweep_ends_with_the_largest_context_that_still_recalls(run, scripted):
    def recall(prompt):
        room = prompt.rstrip("?").split()[-1]
        if prompt.endswith("?"):
            return prompt.partition(f"{room} is ")[2][:4] if len(prompt) < 4 * 2048 else "1"
        return None

    scripted.models["good"].answer = recall
    outcome = await run("good", sweep={})
    sweep = outcome.entrants["good"].sweep
    assert [step.ctx for step in sweep.steps] == [512, 1024, 2048, 4096, 8192]
    assert [step.recall for step in sweep.steps] == [1, 1, 1, 0, 0]
    assert all(0.6 < step.prompt_tokens / step.ctx < 1 for step in sweep.steps[1:])
    assert sweep.usable_ctx == 2048


async def test_a_sweep_leaves_room_to_think_for_a_model_that_cannot_stop(run, scripted):
    def recall(prompt):
        return prompt.partition(f"{prompt.rstrip('?').split()[-1]} is ")[2][:4] or None

    thinks = ("completion", "thinking")
    scripted.models["oss"] = Model(
        answer=recall, thinking_tokens=60, capabilities=thinks, family="gptoss"
    )
    outcome = await run("oss", sweep={"max_ctx": 1024})
    assert [step.recall for step in outcome.entrants["oss"].sweep.steps] == [1, 1]
    assert {chat.body["think"] for chat in scripted.chats if chat.prompt.endswith("?")} == {"low"}


async def test_a_gpu_that_holds_none_of_the_model_adds_no_energy(run, scripted, monkeypatch):
    async def an_idle_card(*_):
        return Energy(joules=50, source="counter")

    monkeypatch.setattr(Monitor, "energy_since", an_idle_card)
    scripted.models["good"].gpu_share = 1
    assert [each.entrant for each in (await run("good", "poor")).of("metered")] == ["good"]


async def test_two_runs_started_at_once_take_turns(run):
    first, second = await asyncio.gather(run("good"), run("poor"))
    spans = sorted((o.of("started")[0].at, o.of("released")[-1].at) for o in (first, second))
    assert spans[0][1] <= spans[1][0]
    assert first.report.status == second.report.status == "done"


@pytest.mark.parametrize(("share", "mode"), [(1, "parallel"), (0.6, "sequential")])
async def test_a_model_that_the_others_crowd_off_the_gpu_is_timed_alone(
    run, scripted, monkeypatch, share, mode
):
    monkeypatch.setattr(execution, "all_fit_on_gpu", lambda *_: True)
    scripted.models["good"].gpu_share, scripted.models["poor"].gpu_share = 1, share
    outcome = await run("good", "poor")
    assert (outcome.report.status, outcome.report.mode) == ("done", mode)
    order = [(event.type, event.entrant) for event in outcome.events if hasattr(event, "entrant")]
    alone = order.index(("released", "good")) < order.index(("probed", "poor"))
    assert alone == (mode == "sequential")
    assert len(outcome.of("answered")) == 16


@pytest.mark.parametrize("work", ["library", "playground"])
async def test_no_probe_is_made_during_a_download_or_a_playground_reply(
    run, scripted, store, settings, work
):
    waiting = """SELECT 1 FROM events WHERE body LIKE '%"detail":"for %'"""
    async with exclusively(work, settings.home), asyncio.timeout(30):
        running = asyncio.create_task(run("good"))
        while not await store.connection.rows(waiting):
            await asyncio.sleep(0.05)
        assert not scripted.loads
    assert (await running).report.status == "done"


async def test_one_slot_of_the_judge_marks_all_the_answers_to_a_case(run, scripted):
    scripted.models["judge"].ttft_ms = 50
    outcome = await run("good", "poor", cases=sums(1, 4), judge=JUDGE, slots=2)
    assert len(outcome.of("judged")) == 8
    starts = [f"Instruction: Describe thing {n}.\n\nResponse: w000" for n in range(4)]
    marked = [asked(scripted, start) for start in starts]
    assert all(a.ended - 0.02 <= b.started for chats in marked for a, b in pairwise(chats))
    assert marked[1][0].started < marked[0][1].ended


async def test_after_a_server_upgrade_it_is_the_same_judge_but_is_asked_again(run, scripted):
    before = await run("good", cases=sums(2, 2), judge=JUDGE)
    scripted.version = "0.25.0"
    after = await run("good", cases=sums(2, 2), judge=JUDGE)
    assert before.report.fingerprint == after.report.fingerprint
    assert [event.reused for event in after.of("judged")] == [False, False]


async def test_a_cloud_model_is_refused_through_either_api(run, scripted):
    scripted.models["big:120b-cloud"] = adder()
    for endpoint in (scripted.url, scripted.openai_url):
        with pytest.raises(InputError, match="cloud"):
            await run("big:120b-cloud", endpoint=endpoint)
    assert not scripted.chats
