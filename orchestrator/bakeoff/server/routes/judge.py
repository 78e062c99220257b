"""The default judge, and measuring a judge."""

import asyncio

from fastapi import APIRouter, UploadFile
from pydantic import Field

from bakeoff.engine.judge_choice import Standing, default_judge, save_default_judge, standings
from bakeoff.records.plan import Judge
from bakeoff.server.judge_checks import JudgeCheck
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.services import Shared
from bakeoff_judge.audit import BUILT_IN_SOURCE, MAX_PAIRS, Pair, built_in_pairs, read_pairs
from bakeoff_judge.record import Record
from bakeoff_judge.rubric import DEFAULT_PROMPT

router = APIRouter(prefix="/api/judge", route_class=BoundedRoute)


class JudgeSettings(Record):
    judge: Judge = Field(description="Used when a plan does not mention a judge.")
    default_prompt: str = Field(description="The rubric that a judge's `prompt` replaces.")
    standings: list[Standing] = Field(description="Of the judges tested so far, newest first.")


class JudgeTrial(Record):
    judge: Judge | None = Field(None, description="Default: the saved one.")
    pairs: tuple[Pair, ...] | None = Field(
        None, min_length=1, max_length=MAX_PAIRS, description="Default: the built-in set."
    )
    save: bool = Field(False, description="Let later runs go by the result. Needs 30 pairs.")


@router.get("")
async def read_judge_settings(services: Shared) -> JudgeSettings:
    return JudgeSettings(
        judge=await default_judge(services.store),
        default_prompt=DEFAULT_PROMPT,
        standings=await standings(services.store),
    )


@router.put("")
async def save_judge_settings(judge: Judge, services: Shared) -> JudgeSettings:
    """The command line uses it too. `{}` restores the defaults."""
    await save_default_judge(services.store, judge)
    return await read_judge_settings(services)


@router.post("/check", status_code=202)
async def start_judge_check(trial: JudgeTrial, services: Shared) -> JudgeCheck:
    """Measure a judge on labelled pairs, after downloading it if it is missing."""
    judge = trial.judge or await default_judge(services.store)
    source = "your pairs" if trial.pairs else BUILT_IN_SOURCE
    pairs = trial.pairs or built_in_pairs(short=False)
    return services.judge_checks.start(judge, pairs, source, trial.save)


@router.post("/pairs")
async def read_judge_pairs(file: UploadFile) -> tuple[Pair, ...]:
    """The pairs of a file in LLMBar's format, to check a judge with. Keeps nothing."""
    return await asyncio.to_thread(read_pairs, file.filename or "", await file.read())


@router.get("/check")
async def read_judge_check(services: Shared) -> JudgeCheck | None:
    """The latest since the server started."""
    return services.judge_checks.last


@router.delete("/check", status_code=204)
async def cancel_judge_check(services: Shared) -> None:
    await services.judge_checks.cancel()
