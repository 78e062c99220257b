"""The default judge, and measuring a judge."""

import asyncio

from fastapi import APIRouter, UploadFile
from pydantic import Field

from bakeoff.app.judge_checks import JudgeCheck, JudgeSettings, judge_settings, save_default_judge
from bakeoff.records.plan import Judge
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted
from bakeoff_judge.audit import BUILT_IN_SOURCE, MAX_PAIRS, Pair, built_in_pairs, read_pairs
from bakeoff_judge.record import Record

router = APIRouter(prefix="/api/judge", route_class=BoundedRoute)


class JudgeTrial(Record):
    judge: Judge | None = Field(None, description="Default: the saved one.")
    pairs: tuple[Pair, ...] | None = Field(
        None, min_length=1, max_length=MAX_PAIRS, description="Default: the built-in set."
    )
    save: bool = Field(False, description="Let later runs go by the result. Needs 30 pairs.")


@router.get("")
async def read_judge_settings(app: Hosted) -> JudgeSettings:
    return await judge_settings(app.store)


@router.put("")
async def save_judge_settings(judge: Judge, app: Hosted) -> JudgeSettings:
    """The command line uses it too. `{}` restores the defaults."""
    await save_default_judge(app.store, judge)
    return await read_judge_settings(app)


@router.post("/check", status_code=202)
async def start_judge_check(trial: JudgeTrial, app: Hosted) -> JudgeCheck:
    """Measure a judge on labelled pairs, after downloading it if it is missing."""
    judge = trial.judge or await app.default_judge()
    source = "your pairs" if trial.pairs else BUILT_IN_SOURCE
    pairs = trial.pairs or built_in_pairs(short=False)
    return app.judge_checks.start(judge, pairs, source, trial.save)


@router.post("/pairs")
async def read_judge_pairs(file: UploadFile) -> tuple[Pair, ...]:
    """The pairs of a file in LLMBar's format, to check a judge with. Keeps nothing."""
    return await asyncio.to_thread(read_pairs, file.filename or "", await file.read())


@router.get("/check")
async def read_judge_check(app: Hosted) -> JudgeCheck | None:
    """The latest since the server started."""
    return app.judge_checks.last


@router.delete("/check", status_code=204)
async def cancel_judge_check(app: Hosted) -> None:
    await app.judge_checks.cancel()
