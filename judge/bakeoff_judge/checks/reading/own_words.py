"""What a reply says for itself: not the prompt again, nor an answer to a question of its own."""

from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.lazy import lazy

_LEAST_ECHO_CHARS = 30
_NEXT_QUESTION = lazy(r"\n[ *#]{0,6}(?:Q|Question|Problem|User)(?: \d\d?)?\*{0,2}: ?([^\n]*)")


def own_words(reply: str, prompt: str) -> str:
    return _without_echo(_before_next_question(reply, prompt), prompt)


def _before_next_question(reply: str, prompt: str) -> str:
    """A model that misses its end token sets itself another question, and answers that."""
    asked = _NEXT_QUESTION.search(reply, 1)
    if not asked or asked[1].strip(" *") in prompt:
        return reply
    before = reply[: asked.start()]
    return before if any(prose.statements(prose.tidy(before))) else reply


def _without_echo(reply: str, prompt: str) -> str:
    """A prompt's facts often hold the value, so repeating it must not pass for an answer."""
    through_question = prompt[: max(map(prompt.rfind, "?？؟")) + 1]
    for echo in (prompt.strip(), through_question.strip()):
        # A very short prompt, such as "2 + 2", may be part of the working.
        if len(echo) >= _LEAST_ECHO_CHARS:
            reply = _without_near_copy(reply.replace(echo, "\n"), echo)
    return reply


def _without_near_copy(reply: str, echo: str) -> str:
    """Small models change a word or two, but start and end as the prompt does."""
    ending, slack = echo[-15:], len(echo) // 10
    at = reply.find(ending, len(echo) - len(ending) - slack, len(echo) + slack)
    return reply[at + len(ending) :] if at >= 0 and reply.startswith(echo[:8]) else reply
