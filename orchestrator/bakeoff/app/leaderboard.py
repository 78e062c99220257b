"""Rankings across runs and machines."""

from typing import Literal

from bakeoff.app.local import LocalApp
from bakeoff.records.history import BoardEntry, Facet, ResultPage, Selection
from bakeoff.records.report import Measure
from bakeoff.store import results


class Leaderboard:
    def __init__(self, app: LocalApp, selection: Selection, limit: int, offset: int = 0) -> None:
        self._connection = app.store.connection
        self._page = selection, limit, offset

    async def boards(self) -> list[BoardEntry]:
        return await results.list_boards(self._connection, *self._page)

    async def facets(self, column: Literal["model", "hardware"]) -> list[Facet]:
        return await results.list_facets(self._connection, column, *self._page)

    async def results(self, by: Measure) -> ResultPage:
        selection, limit, offset = self._page
        return ResultPage(
            results=await results.list_results(self._connection, selection, by, limit, offset),
            total=await results.count_results(self._connection, selection),
        )
