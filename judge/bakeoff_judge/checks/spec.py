"""The checks that a case can carry."""

from typing import Literal

from bakeoff_judge.record import Record


class Check(Record):
    type: Literal["number"]
    value: float
