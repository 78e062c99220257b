"""One entrant's turn at answering, as the asking and the batching both see it."""

from bakeoff.engine.bench import Bench
from bakeoff.engine.journal import Journal
from bakeoff.engine.seat import Seat


class Turn:
    """`sharers` is how many entrants answer side by side, this one included."""

    def __init__(self, bench: Bench, journal: Journal, seat: Seat, sharers: int) -> None:
        self._bench = bench
        self._journal = journal
        self._run = journal.run
        self._seat = seat
        self._sharers = sharers
        self._label = seat.role
        self._state = journal.run.entrants[seat.role]
        assert self._state.serving
        self._probed = self._state.serving
