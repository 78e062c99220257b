"""The entrant whose answers are a log's own replies. Nothing is asked of any server for it."""

from collections.abc import Iterator, Sequence

from bakeoff.records.events import Answered
from bakeoff.records.plan import LOGGED
from bakeoff.records.run import EntrantState, Run
from bakeoff.records.sample import Sample
from bakeoff_judge.checks.reading.thinking import strip_thinking
from bakeoff_judge.messages import LoggedReply
from bakeoff_judge.suite import Case


def replies_of(model: str, cases: Sequence[Case]) -> dict[str, LoggedReply]:
    """By case id. A turn of a conversation needs the turns before it."""
    found: dict[str, LoggedReply] = {}
    for case in cases:
        follows_on = case.follows is None or case.follows in found
        if case.logged and model in (LOGGED, case.logged.model) and follows_on:
            found[case.id] = case.logged
    return found


def logged_answers(run: Run, state: EntrantState) -> Iterator[Answered]:
    """Those that it lacks, to the cases that the others were asked."""
    for case_id, reply in replies_of(state.entrant.model, list(run.cases.values())).items():
        if case_id not in state.answers and (not run.rounds or case_id in state.drawn):
            case, text = run.cases[case_id], strip_thinking(reply.content).strip()
            sample = Sample(text=text, tool_calls=reply.tool_calls, finish="stop")
            own_key = case.expected is None and case.reference == sample.message.text
            yield Answered(entrant=state.label, case_id=case_id, sample=sample, own_key=own_key)
