"""Measuring a judge takes minutes, so it runs in the background and is asked after."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from pydantic import Field
from starlette.exceptions import HTTPException

from bakeoff.engine.served_judge import check_judge, require_enough
from bakeoff.records.plan import Judge
from bakeoff.records.settings import Settings
from bakeoff.server.errors import explain
from bakeoff.server.workers import stop_tasks
from bakeoff.store.database import Store
from bakeoff_judge.audit import Pair
from bakeoff_judge.grades import JudgeAudit
from bakeoff_judge.record import Record


class JudgeCheck(Record):
    state: Literal["running", "done", "failed", "cancelled"] = Field(
        description="While a run has the machine, a running check waits for it."
    )
    judge: Judge
    pairs: int
    save: bool = Field(description="Whether the result becomes the judge's standing.")
    judged: int = Field(0, description="Pairs so far.")
    audit: JudgeAudit | None = None
    error: str | None = None


class JudgeChecks:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._task: asyncio.Task[JudgeAudit] | None = None
        self.last: JudgeCheck | None = None

    def start(self, judge: Judge, pairs: Sequence[Pair], source: str, save: bool) -> JudgeCheck:
        require_enough(pairs, save)
        if self._task:
            raise HTTPException(409, "A judge is being checked already; wait, or cancel that.")
        check = self.last = JudgeCheck(state="running", judge=judge, pairs=len(pairs), save=save)

        def update(**fields: object) -> None:
            nonlocal check
            check = self.last = check.model_copy(update=fields)

        def on_pair() -> None:
            update(judged=check.judged + 1)

        def finish(task: asyncio.Task[JudgeAudit]) -> None:
            self._task = None
            if task.cancelled():
                update(state="cancelled")
            elif error := task.exception():
                update(state="failed", error=explain(error))
            else:
                update(state="done", audit=task.result())

        self._task = asyncio.create_task(
            check_judge(
                self._store, self._settings, judge, pairs, source, save=save, on_pair=on_pair
            )
        )
        self._task.add_done_callback(finish)
        return check

    async def cancel(self) -> None:
        await stop_tasks([self._task] if self._task else [])
