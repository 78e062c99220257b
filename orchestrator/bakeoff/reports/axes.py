"""Where figures lie in a chart."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bakeoff.records.report import Interval, Spread

Spell = Callable[[float], str]


@dataclass(frozen=True)
class Axis:
    marks: Sequence[float]
    spell: Spell
    logarithmic: bool = False

    def share(self, value: float) -> float:
        scale = math.log if self.logarithmic else float
        low, high = scale(self.marks[0]), scale(self.marks[-1])
        return (scale(value) - low) / (high - low)

    def span(self, bounds: Interval | Spread | None) -> tuple[float, float] | None:
        return (self.share(bounds.low), self.share(bounds.high)) if bounds else None

    def ticks(self, most: int) -> list[tuple[float, str]]:
        every = math.ceil(len(self.marks) / most)
        return [
            (self.share(mark), self.spell(mark) if mark else "0") for mark in self.marks[::every]
        ]


def plain(value: float) -> str:
    return f"{value:,g}"


HUNDRED = Axis((0, 25, 50, 75, 100), plain)


def from_zero(values: Sequence[float], spell: Spell) -> Axis:
    top = max(values) or 1
    unit = 10 ** math.floor(math.log10(top / 4))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if unit * times * 4 >= top)
    return Axis([step * n for n in range(math.ceil(top / step) + 1)], spell)


def doubling(values: Sequence[float], spell: Spell, margin: float = 1) -> Axis:
    low = math.floor(math.log2(min(values) / margin))
    high = max(math.ceil(math.log2(max(values) * margin)), low + 1)
    return Axis([2.0**power for power in range(low, high + 1)], spell, logarithmic=True)
