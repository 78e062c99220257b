"""How many tokens an answer may take. A cap that the user did not set is only where it starts."""

from dataclasses import dataclass

from bakeoff.records.run import EntrantState, Run
from bakeoff.records.sample import Sample
from bakeoff_judge.suite import Case

GROWTH = 4
MOST_FOR_ANSWER, MOST_FOR_THINKING = 8192, 32_768


@dataclass(frozen=True)
class _Part:
    tokens: int
    most: int
    ours: bool

    def grown(self) -> "_Part":
        return _Part(min(self.tokens * GROWTH, self.most), self.most, self.ours)


@dataclass(frozen=True)
class TokenCaps:
    """A server takes one cap, the sum of the two parts."""

    answer: _Part
    thinking: _Part

    @classmethod
    def at_first(cls, run: Run, state: EntrantState, case: Case) -> "TokenCaps":
        def part(tokens: int, most: int, ours: bool) -> _Part:
            return _Part(tokens, max(tokens, most) if ours and tokens else tokens, ours)

        plan, growing = run.plan, run.plan.growing_caps or ()
        answer = case.max_tokens or plan.max_tokens
        thinking = run.token_cap(state, case) - answer
        ours = (
            bool(run.suite and run.suite.built_in) if case.max_tokens else "max_tokens" in growing
        )
        return cls(
            part(answer, MOST_FOR_ANSWER, ours),
            part(thinking, MOST_FOR_THINKING, "thinking_tokens" in growing or not state.is_thinker),
        )

    @property
    def cap(self) -> int:
        return self.answer.tokens + self.thinking.tokens

    @property
    def most(self) -> int:
        return self.answer.most + self.thinking.most

    @property
    def is_ours(self) -> bool:
        return self.answer.ours and self.thinking.ours

    def after(self, cut: Sample) -> "TokenCaps | None":
        """More, for a reply that this room cut off, unless it has used up a part of the user's."""
        thought = cut.thinking_tokens or 0
        used = ((self.answer, (cut.tokens or 0) - thought), (self.thinking, thought))
        if self.cap == self.most or any(not part.ours and n >= part.tokens for part, n in used):
            return None
        return TokenCaps(self.answer.grown(), self.thinking.grown())
