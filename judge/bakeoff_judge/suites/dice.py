"""Seeded choices that come out the same on every Python."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

NAMES = ("Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana", "Ivo", "Keiko")
THINGS = ("anchor", "basket", "candle", "drum", "feather", "hammer", "kettle", "ladder", "mirror")
CITIES = ("Accra", "Bergen", "Cusco", "Dublin", "Hanoi", "Kyoto", "Lyon", "Osaka", "Porto", "Turin")


class Dice:
    """Python promises a fixed sequence only for `random()`, so all else is built on it."""

    def __init__(self, seed: str) -> None:
        self._next = random.Random(seed).random

    def between(self, low: int, high: int) -> int:
        return low + int(self._next() * (high - low + 1))

    def numbers(self, count: int, low: int, high: int) -> list[int]:
        """All different."""
        return self.sample(range(low, high + 1), count)

    def pick(self, items: Sequence[T]) -> T:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._next())

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        return self.shuffled(items)[:count]


def series(items: Iterable[object], last: str = "and") -> str:
    *most, final = map(str, items)
    return f"{', '.join(most)} {last} {final}" if most else final
