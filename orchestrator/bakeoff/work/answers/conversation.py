"""What an entrant is sent for a case."""

from bakeoff.records.plan import DEFAULT_CONTEXT
from bakeoff.records.run import EntrantState, Run
from bakeoff.records.sample import Message
from bakeoff.serving.capacity import context_for, tokens_at_most
from bakeoff_judge.suite import Case


def turns(run: Run, case: Case) -> list[Case]:
    """The conversation up to and including `case`."""
    chain = [case]
    while chain[-1].follows:
        chain.append(run.cases[chain[-1].follows])
    return chain[::-1]


def history(run: Run, state: EntrantState, case: Case) -> list[tuple[str, str]]:
    """Earlier prompts, each with this entrant's own answer."""
    return [(turn.prompt, state.answers[turn.id].sample.text) for turn in turns(run, case)[:-1]]


def system_of(run: Run, case: Case) -> str | None:
    """A conversation keeps the system prompt of its first turn, unless this one has its own."""
    return case.system or turns(run, case)[0].system


def messages(run: Run, state: EntrantState, case: Case) -> list[Message]:
    instructions = [state.entrant.system, system_of(run, case)]
    system = "\n\n".join(filter(None, instructions))
    sent = [Message(role="system", content=system)] if system else []
    for prompt, answer in history(run, state, case):
        sent += [Message(role="user", content=prompt), Message(role="assistant", content=answer)]
    return [*sent, Message(role="user", content=case.prompt)]


def context_needed(run: Run, state: EntrantState) -> int:
    """The default context, or more where the suite's longest conversation might not fit."""

    def tokens(case: Case) -> int:
        chain = turns(run, case)
        prompts = [state.entrant.system, system_of(run, case), *(turn.prompt for turn in chain)]
        return tokens_at_most(prompts) + sum(t.max_tokens or run.plan.max_tokens for t in chain)

    longest = max(map(tokens, run.cases.values()), default=0)
    return context_for(longest + run.plan.thinking_tokens, DEFAULT_CONTEXT)


def stops_loops(run: Run, case: Case) -> bool:
    """Not where the user may have asked for the same words many times over."""
    if run.suite and run.suite.built_in:
        return True
    return any(check.type in ("number", "choice") for check in case.checks)
