"""What an entrant is sent for a case, and how its answer goes on from step to step."""

import json
from collections.abc import Awaitable, Callable, Sequence

from bakeoff.records.plan import DEFAULT_CONTEXT
from bakeoff.records.run import EntrantState, Run
from bakeoff.records.sample import Sample, Step, Transcript
from bakeoff.serving.capacity import context_for, tokens_at_most
from bakeoff_judge.checks.calls import take_result
from bakeoff_judge.messages import Message, as_text
from bakeoff_judge.suite import Case

# A template's own words on how to call a tool.
_TOOL_PREAMBLE_TOKENS = 256
_CALL_TOKENS = 128


def turns(run: Run, case: Case) -> list[Case]:
    """The conversation up to and including `case`."""
    chain = [case]
    while chain[-1].follows:
        chain.append(run.cases[chain[-1].follows])
    return chain[::-1]


def system_of(run: Run, case: Case) -> str | None:
    """A conversation keeps the system prompt of its first turn, unless this one has its own."""
    return case.system or turns(run, case)[0].system


def messages(
    run: Run, state: EntrantState, case: Case, steps: Sequence[Step] = ()
) -> list[Message]:
    """`steps` are those of this answer so far."""
    system = "\n\n".join(filter(None, [state.entrant.system, system_of(run, case)]))
    sent = [Message(role="system", content=system)] if system else []
    sent += _dialogue(run, state, case)
    return sent + [message for step in steps for message in step.messages]


def _dialogue(run: Run, state: EntrantState, case: Case) -> list[Message]:
    """Earlier turns have this entrant's own answers, without their thinking."""
    said: list[Message] = []
    for turn in turns(run, case)[:-1]:
        *steps, last = state.answers[turn.id].transcript.messages
        # Servers refuse a call that has no result, so such a call becomes words.
        said += [*turn.conversation, *steps, Message(role="assistant", content=last.text)]
    return [message.model_copy(update={"thinking": ""}) for message in said] + [*case.conversation]


async def converse(
    case: Case, ask: Callable[[Sequence[Step]], Awaitable[Sample | None]]
) -> Transcript | None:
    """Asks again for as long as every call has a scripted result. None where `ask` gives none."""
    steps: list[Step] = []
    unused = list(case.tool_results)
    while sample := await ask(steps):
        calls = sample.tool_calls if sample.finish == "stop" else ()
        results = [found.content for call in calls if (found := take_result(case, unused, call))]
        if not calls or len(results) < len(calls):
            return Transcript(steps=tuple(steps), sample=sample)
        steps.append(Step(sample=_with_ids(sample, len(steps)), results=tuple(results)))
    return None


def _with_ids(sample: Sample, step: int) -> Sample:
    """Where the server gave none. Mistral's templates insist on nine letters and digits."""
    calls = tuple(
        call.model_copy(update={"id": call.id or f"call{step:02}{place:03}"})
        for place, call in enumerate(sample.tool_calls)
    )
    return sample.model_copy(update={"tool_calls": calls})


def history(run: Run, state: EntrantState, case: Case) -> list[tuple[str, str]]:
    """For a judge: each earlier prompt with all that followed it, calls and their results too."""
    exchanges: list[tuple[str, list[Message]]] = []
    for message in _dialogue(run, state, case):
        if message.role in ("user", "system"):
            exchanges.append((message.content, []))
        elif exchanges:
            exchanges[-1][1].append(message)
        else:
            exchanges.append(("", [message]))
    # The last is the case's own prompt, which is history only if tools have been called for it.
    if not exchanges[-1][1]:
        exchanges.pop()
    return [(prompt, as_text(replies)) for prompt, replies in exchanges]


def as_judged(run: Run, case: Case) -> Case:
    """With all that the entrant was told beside the conversation as its system prompt."""
    tools = case.tools and f"Tools that may be called:\n{tools_text(case)}"
    shape = case.response_format and f"Format of the reply: {json.dumps(case.response_format)}"
    told = [part for part in (system_of(run, case), tools, shape) if part]
    reference = None if run.is_own_key(case.id) else case.reference
    return case.model_copy(update={"system": "\n\n".join(told) or None, "reference": reference})


def tools_text(case: Case) -> str:
    return "\n".join(tool.function.model_dump_json(exclude_none=True) for tool in case.tools)


def prompt_tokens(case: Case) -> int:
    """At most, for the last request of this turn, without any earlier turn."""
    said = [message.text for message in case.messages] or [case.prompt]
    results = [result.content for result in case.tool_results]
    calls = _TOOL_PREAMBLE_TOKENS * bool(case.tools) + _CALL_TOKENS * len(results)
    return tokens_at_most([case.system, *said, tools_text(case), *results]) + calls


def context_needed(run: Run, state: EntrantState) -> int:
    """The default context, or more where the suite's longest conversation might not fit."""
    framing = tokens_at_most([])

    def tokens(case: Case) -> int:
        return tokens_at_most([state.entrant.system]) + sum(
            prompt_tokens(turn) - framing + (turn.max_tokens or run.plan.max_tokens)
            for turn in turns(run, case)
        )

    longest = max(map(tokens, run.cases.values()), default=0)
    return context_for(longest + run.plan.thinking_tokens, DEFAULT_CONTEXT)


def stops_loops(run: Run, case: Case) -> bool:
    """Not where the user may have asked for the same words many times over."""
    part = case.id.partition("/")[0]
    if (suite := run.suite) and (
        suite.built_in or any(p.built_in for p in suite.parts if p.name == part)
    ):
        return True
    return any(check.type in ("number", "choice", "tool_call") for check in case.checks)
