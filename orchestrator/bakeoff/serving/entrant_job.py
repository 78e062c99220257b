"""What a kind of work is handed for each entrant."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bakeoff.records.events import Serving, Stage
from bakeoff.records.run import EntrantState, Run
from bakeoff.records.sample import Request, Sample
from bakeoff.serving.journal import Journal
from bakeoff.serving.resources import Resources
from bakeoff.serving.served_model import ServedModel
from bakeoff.store.locks import exclusively


@dataclass(frozen=True)
class EntrantJob:
    """`sharers` is how many entrants work side by side, this one included."""

    resources: Resources
    journal: Journal
    model: ServedModel
    sharers: int = 1

    @property
    def run(self) -> Run:
        return self.journal.run

    @property
    def label(self) -> str:
        return self.model.label

    @property
    def state(self) -> EntrantState:
        return self.run.entrants[self.label]

    @property
    def probed(self) -> Serving:
        """How it was served for its probes."""
        assert self.state.serving
        return self.state.serving

    def show(self, stage: Stage, detail: str | None = None) -> None:
        self.journal.live.stage(self.label, stage, detail)

    async def chat(self, request: Request) -> Sample:
        """Its reply is shown as it is written."""
        with self.journal.live.stream(self.label) as on_text:
            return await self.model.client.chat(request, on_text)

    @asynccontextmanager
    async def undisturbed(self) -> AsyncIterator[None]:
        """Keeps downloads and the playground away from a stopwatch."""
        home = self.resources.settings.home
        async with (
            exclusively("library", home, lambda: self.show("waiting", "for a download to end")),
            exclusively("playground", home, lambda: self.show("waiting", "for the playground")),
        ):
            yield
