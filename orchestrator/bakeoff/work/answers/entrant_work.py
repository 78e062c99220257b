"""One entrant's turn at answering, as the asking and the batching both see it."""

from bakeoff.serving.journal import Journal
from bakeoff.serving.resources import Resources
from bakeoff.serving.served_model import ServedModel


class EntrantWork:
    """`sharers` is how many entrants answer side by side, this one included."""

    def __init__(
        self, resources: Resources, journal: Journal, served: ServedModel, sharers: int
    ) -> None:
        self._resources = resources
        self._journal = journal
        self._run = journal.run
        self._served = served
        self._sharers = sharers
        self._label = served.role
        self._state = journal.run.entrants[served.role]
        assert self._state.serving
        self._probed = self._state.serving
