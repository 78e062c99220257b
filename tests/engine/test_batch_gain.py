import pytest

from bakeoff.records.run import Run
from bakeoff.work.answers.batch_gain import repays_batch
from bakeoff_judge.suite import Case
from tests.support.runs import Model, make_run

RULES = "Route the ticket to the right desk. " * 60


def repays(cases=100, tokens=None, system=None, load_s=2, system_of_entrant=None):
    """For a model that writes 20 tokens a second, and has answered with `tokens` or not yet."""
    settings = {"system": system_of_entrant}
    model = Model("m", tps=20, ttft_ms=800, jitter=0, tokens=tokens, settings=settings)
    events = make_run([model], 8, open_cases=0, judge=None)
    run = Run.from_events(events)
    (state,) = run.entrants.values()
    if tokens is None:
        state.answers.clear()
    unasked = [Case(id=f"{n}", prompt=f"{n} is late.", system=system) for n in range(cases)]
    return repays_batch(run, state, unasked, 16, load_s)


def test_a_reload_must_repay_itself():
    assert repays(cases=20, load_s=5)
    assert not repays(cases=20, load_s=40)


@pytest.mark.parametrize(("tokens", "batched"), [(None, False), (3, False), (300, True)])
def test_a_long_system_prompt_is_batched_only_once_the_answers_prove_long(tokens, batched):
    assert repays(tokens=tokens, system=RULES) is batched


def test_an_entrants_own_system_prompt_counts_too():
    assert repays(tokens=20)
    assert not repays(tokens=20, system_of_entrant=RULES)
