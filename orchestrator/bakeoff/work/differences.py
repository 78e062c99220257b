"""What a kind of work is given to compare two runs, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from bakeoff.records.comparison import Figure, Flip, Shift
from bakeoff.records.report import Report
from bakeoff.records.run import EntrantState, Run


@dataclass(frozen=True)
class RunPair:
    """`history` holds other runs of this machine, which show how far its timings stray."""

    before: Run
    after: Run
    history: Sequence[Report]

    @property
    def entrants(self) -> list[tuple[EntrantState, EntrantState]]:
        """By identity; and, as settings are part of that, by model where that leaves no doubt."""
        olds, news = (
            {
                state.entrant.identity: state
                for state in run.entrants.values()
                if not state.entrant.logged
            }
            for run in (self.before, self.after)
        )
        gone = [state for identity, state in olds.items() if identity not in news]
        come = [state for identity, state in news.items() if identity not in olds]
        pairs = []
        for identity, old in olds.items():
            heirs = [state for state in come if state.entrant.model == old.entrant.model]
            if identity in news:
                pairs.append((old, news[identity]))
            elif len(heirs) == sum(state.entrant.model == old.entrant.model for state in gone) == 1:
                pairs.append((old, heirs[0]))
        return pairs


@dataclass(frozen=True)
class Differences:
    """In one entrant. `gaps` are clauses on what could not be compared."""

    shifts: Sequence[Shift]
    gaps: Sequence[str]
    flips: Sequence[Flip] = ()
    notes: Sequence[str] = ()


def moved(measure: Figure, old: float, new: float, gain: float, change: str) -> Shift:
    """`gain` is 0 for a change within noise."""
    return Shift(
        measure=measure,
        before=old,
        after=new,
        outcome="better" if gain > 0 else "worse" if gain < 0 else "noise",
        sentence=f"{change}, {'beyond' if gain else 'within'} noise.",
    )


def unknown(measure: Figure, why: str, old: float | None = None, new: float | None = None) -> Shift:
    return Shift(measure=measure, before=old, after=new, outcome="unknown", sentence=why)
