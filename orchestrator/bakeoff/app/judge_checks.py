"""The default judge, and measuring a judge: at once, or in the background of a server."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from bakeoff.app.background import explain, stop_tasks
from bakeoff.engine.judge_choice import Standing, default_judge, save_default_judge, standings
from bakeoff.engine.served_judge import check_judge, require_enough
from bakeoff.records.errors import ConflictError
from bakeoff.records.plan import Judge
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store
from bakeoff_judge.audit import Pair
from bakeoff_judge.grades import JudgeAudit
from bakeoff_judge.record import Record
from bakeoff_judge.rubric import DEFAULT_PROMPT

__all__ = [
    "JudgeCheck",
    "JudgeChecks",
    "JudgeSettings",
    "check_judge",
    "judge_settings",
    "save_default_judge",
]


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


class JudgeSettings(Record):
    judge: Judge = Field(description="Used when a plan does not mention a judge.")
    default_prompt: str = Field(description="The rubric that a judge's `prompt` replaces.")
    standings: list[Standing] = Field(description="Of the judges tested so far, newest first.")


async def judge_settings(store: Store) -> JudgeSettings:
    return JudgeSettings(
        judge=await default_judge(store),
        default_prompt=DEFAULT_PROMPT,
        standings=await standings(store),
    )


class JudgeChecks:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._task: asyncio.Task[JudgeAudit] | None = None
        self.last: JudgeCheck | None = None

    def start(self, judge: Judge, pairs: Sequence[Pair], source: str, save: bool) -> JudgeCheck:
        require_enough(pairs, save)
        if self._task:
            raise ConflictError("A judge is being checked already; wait, or cancel that.")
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

    def at_work(self) -> list[Judge]:
        return [self.last.judge] if self.last and self._task else []

    async def cancel(self) -> None:
        await stop_tasks([self._task] if self._task else [])
