"""No default of ours, and no quirk of a server, decides a result."""

import signal
import time

import pytest

from tests.support.cli import adder, sums, write_suite
from tests.support.scripted import Model
from tests.support.server import until

THINKS = ("completion", "thinking")
UNCAPPED = [{"prompt": f"What is {n} + 100?", "expected": n + 100} for n in range(10)]
BOTH_APIS = pytest.mark.parametrize("v1", [False, True], ids=["ollama", "v1"])


def worked(steps, **settings):
    """Always right, after `steps(n)` tokens of working."""

    def answer(prompt):
        if prompt.startswith("What is ") and (n := prompt.split()[2]).isdigit():
            working = " ".join(f"step{k}" for k in range(steps(int(n))))
            return f"{working}\nThe answer is {int(n) + 100}."
        return None

    return Model(answer=answer, tps=4000, tokens=32, **settings)


def contest():
    return {"thorough": worked(lambda n: 600 * (n % 5 == 0)), "hasty": adder(lambda n: n != 3)}


@BOTH_APIS
def test_an_answer_that_makes_progress_at_our_cap_gets_more_room(race, v1):
    report = race(contest(), UNCAPPED, v1=v1)
    thorough = next(each for each in report["entrants"] if each["name"] == "thorough")
    assert (report["recommendation"]["pick"], thorough["quality"]) == ("thorough", 100)


@pytest.mark.parametrize(
    ("cases", "options"),
    [(UNCAPPED, ("--max-tokens", 512)), ([case | {"max_tokens": 512} for case in UNCAPPED], ())],
)
def test_the_users_own_cap_holds_and_the_headline_says_what_it_did(race, cases, options):
    advice = race(contest(), cases, *options)["recommendation"]
    assert (advice["pick"], advice["certainty"]) == ("hasty", "too_close")
    assert "token cap may have decided this: it cut off 2 answers of thorough" in advice["sentence"]
    asked = [chat for chat in race.server.chats if "+ 100" in chat.prompt]
    assert {chat.body["options"]["num_predict"] for chat in asked} == {512}


def test_a_built_in_cases_cap_is_ours_too(race):
    (entrant,) = race({"m": Model(tokens=450, tps=4500)}, "quick")["entrants"]
    assert entrant["counts"]["cut_off"] == 0


@BOTH_APIS
def test_a_reply_that_goes_round_in_circles_gets_no_more(race, cli, v1):
    # No passage of it comes back exactly.
    circles = " ".join(
        ["We add it up.", "Then we check it."][(n * n // 7) % 2] for n in range(2000)
    )
    race({"m": Model(answer={"Go": circles}, tps=4000)}, [{"prompt": "Go on."}], v1=v1)
    (answered,) = cli.events("answered")
    assert (answered.sample.finish, answered.sample.tokens < 700) == ("repeat", True)


def test_an_answer_that_fills_our_context_gets_a_larger_one(race):
    report = race({"m": worked(lambda n: 5000)}, UNCAPPED[:1])
    assert report["entrants"][0]["quality"] == 100
    assert any("needed a context of 8,192" in note for note in report["notes"])


@pytest.mark.parametrize("filler", ["4817 2203,", "§¶¤ħ ðþ,"], ids=["digits", "unforeseen"])
def test_a_prompt_that_outgrows_our_context_gets_one_that_fits(race, filler):
    cases = [case | {"prompt": f"{case['prompt']} {filler * 600}"} for case in UNCAPPED[:5]]
    (entrant,) = race({"m": adder(chars_per_token=0.7, context=32_768)}, cases)["entrants"]
    assert (entrant["counts"]["graded"], entrant["quality"]) == (5, 100)


def test_the_users_own_context_holds_and_resuming_is_not_advised(race):
    cases = [{"prompt": f"What is 1 + 100? {'word ' * 1000}", "expected": 101}]
    report = race({"m": adder()}, cases, entrants=["m@ctx=512"], exit_code=1)
    notes = " ".join(report["notes"])
    assert "@ctx=" in notes and "resume" not in notes


@pytest.mark.parametrize("cases", [UNCAPPED[:3], sums(3)], ids=["our cap", "the user's cap"])
@pytest.mark.parametrize(
    ("thinking_as", "entrant", "v1"),
    [("template", "m@think=off", False), ("template", "m", True), ("unsent", "m", True)],
)
def test_a_thinker_is_graded_on_its_answer_however_its_thinking_arrives(
    race, cases, thinking_as, entrant, v1
):
    model = adder(thinking_tokens=700, thinking_as=thinking_as, always_thinks=True, tps=4000)
    (found,) = race({"m": model}, cases, entrants=[entrant], v1=v1)["entrants"]
    assert (found["quality"], found["think"]) == (100, True)
    assert found["serving"]["options"]["temperature"] == 0.6
    assert found["first_answer_ms"] > 100


@pytest.mark.parametrize(
    ("settings", "entrant", "sampling"),
    [
        ({}, "m", (0.6, 0.95, 20)),
        ({"family": "gptoss"}, "m", (1, 1, 40)),
        ({"parameters": "temperature    0.8\ntop_k 64\nstop <x>"}, "m", (0.8, 0.95, 64)),
        ({}, "m@temp=0.2", (0.2, 0.95, 20)),
        ({}, "m@think=off", (0, 1, 40)),
    ],
)
def test_a_thinker_gets_its_makers_sampling_and_room_to_finish(race, settings, entrant, sampling):
    model = adder(thinking_tokens=3000, capabilities=THINKS, tps=4500, **settings)
    assert race({"m": model}, sums(1), entrants=[entrant])["entrants"][0]["quality"] == 100
    sent = race.server.chats[-1].body["options"]
    assert (sent["temperature"], sent["top_p"], sent["top_k"], sent["seed"]) == (*sampling, 1)


def test_the_users_own_budget_for_thinking_holds(race):
    model = adder(thinking_tokens=3000, capabilities=THINKS, tps=4500)
    report = race({"m": model}, UNCAPPED[:1], "--thinking-tokens", 100)
    assert report["entrants"][0]["counts"]["ran_out_thinking"] == 1
    assert "token cap may have decided" in report["recommendation"]["sentence"]


def test_a_thinker_that_answers_in_one_token_has_a_time_to_first_answer(race):
    model = Model(answer={"Pick": "B"}, thinking_tokens=200, capabilities=THINKS, counts_eos=False)
    (entrant,) = race({"m": model}, [{"prompt": "Pick A or B.", "expected": "B"}])["entrants"]
    assert entrant["first_answer_ms"] > entrant["ttft_ms"]


def test_copying_equal_rows_that_the_prompt_holds_is_no_loop(race):
    rows = "north depot , pallet of blue paint , 12 tins , checked by the night shift , ok\n" * 8
    model = Model(answer={"Copy": f"{rows}There are 8 rows."})
    case = {"prompt": f"Copy these rows, then count them.\n{rows}", "expected": 8}
    assert race({"m": model}, [case])["entrants"][0]["quality"] == 100


@BOTH_APIS
def test_a_loop_that_ollama_ends_with_an_error_is_graded_as_it_stands(race, v1):
    race.server.fail("repeat_error", times=None, prompt="What is 1 ", after=2)
    (entrant,) = race({"m": adder()}, sums(4), v1=v1)["entrants"]
    assert (entrant["quality"], entrant["counts"]["cut_off"]) == (75, 1)


@pytest.mark.parametrize("reason", ["content_filter", "insufficient_system_resource"])
def test_a_reply_that_the_server_ended_is_ungraded(race, reason):
    model = adder(lambda n: n % 2, finish_reason={f"is {n} ": reason for n in (0, 2)})
    (entrant,) = race({"m": model}, sums(4), v1=True, exit_code=1)["entrants"]
    assert (entrant["quality"], entrant["counts"]["ungraded"]) == (100, 2)


@pytest.mark.timing
def test_tokens_that_were_counted_and_never_sent_are_not_in_the_rate(race):
    model = Model(tps=50, tokens=20, thinking_tokens=40, thinking_as="empty")
    (entrant,) = race({"m": model}, None, "--speed-only", v1=True)["entrants"]
    assert entrant["tps"] == pytest.approx(50, rel=0.05)


def test_time_for_which_bakeoff_was_stopped_is_not_the_models_wait(race, cli, tmp_path):
    server = race.server
    server.models["m"] = adder(ttft_ms=300)
    suite = write_suite(tmp_path, sums(1))
    with cli.start("run", "m", "--endpoint", server.url, "--suite", suite) as process:
        until(lambda: any("+ 100" in chat.prompt for chat in server.chats))
        process.send_signal(signal.SIGSTOP)
        time.sleep(4)
        process.send_signal(signal.SIGCONT)
        process.communicate()
    (entrant,) = cli.json("show", "last")["entrants"]
    assert (entrant["quality"], entrant["wait_s"] < 2) == (100, True)
