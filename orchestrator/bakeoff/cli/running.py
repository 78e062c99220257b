"""The commands that measure."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from bakeoff.app import lifecycle
from bakeoff.app.lifecycle import create_run
from bakeoff.cli import options as opt
from bakeoff.cli import planning
from bakeoff.cli.conducting import conclude, conduct
from bakeoff.cli.demo_plan import demo_plan
from bakeoff.cli.keys import entrust_keys, with_keys
from bakeoff.cli.planning import given
from bakeoff.cli.remote import remote_server
from bakeoff.cli.session import with_store
from bakeoff.cli.sharing import send
from bakeoff.engine.baselines import compare_here
from bakeoff.records.errors import InputError
from bakeoff.records.plan import Judge, Plan
from bakeoff.records.run import Run
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store

Models = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="MODEL...",
        help="Such as llama3.2:3b, hf:ORG/NAME or qwen3:4b@think=off,ctx=8192.",
        show_default=False,
    ),
]


def _option(panel: str, *flags: str, **settings: Any) -> Any:
    return Option(*flags, rich_help_panel=panel, **settings)


def run(
    models: Models = None,
    suites: Annotated[
        list[str] | None,
        Option("--suite", metavar="NAME|FILE", help="What to answer.", show_default="quick"),
    ] = None,
    prompt: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A prompt of your own; repeatable.")
    ] = None,
    template: opt.Template = None,
    speed_only: Annotated[bool, Option("--speed-only", help="Only time the models.")] = False,
    vary: Annotated[
        list[str] | None, Option(metavar="SETTING=A,B", help="Enter each model once per value.")
    ] = None,
    plan: Annotated[Path | None, Option(metavar="FILE", help="A plan in YAML or JSON.")] = None,
    runtime: opt.Runtime = None,
    endpoint: opt.Endpoint = None,
    mode: Annotated[
        Literal["auto", "sequential", "parallel"] | None,
        Option(help="One model in memory at a time, or all.", show_default="auto"),
    ] = None,
    judge: opt.JudgeModel = None,
    no_judge: Annotated[bool, _option("Judge", "--no-judge", help="Use checks alone.")] = False,
    judge_endpoint: opt.JudgeEndpoint = None,
    judge_prompt: opt.JudgePrompt = None,
    judge_all: opt.JudgeAll = False,
    weights: opt.WeightsText = None,
    pick: Annotated[
        Literal["answers", "score"] | None,
        _option(
            "Your needs",
            help="By good answers soon enough, or by Score.",
            show_default="answers; score with --weights",
        ),
    ] = None,
    patience: Annotated[
        str | None,
        _option("Your needs", metavar="5s", help="A wait beyond this weighs more against Quality."),
    ] = None,
    max_wait: Annotated[
        str | None, _option("Your needs", metavar="2s", help="The longest typical whole reply.")
    ] = None,
    min_quality: Annotated[float | None, _option("Your needs", show_default="50")] = None,
    min_tps: Annotated[float | None, _option("Your needs")] = None,
    max_memory: Annotated[str | None, _option("Your needs", metavar="8GB")] = None,
    until_sure: Annotated[
        bool, _option("Time", "--until-sure", help="Drop entrants once they cannot win.")
    ] = False,
    budget: Annotated[
        str | None, _option("Time", metavar="10m", help="Answer as many cases as fit.")
    ] = None,
    max_tokens: Annotated[
        int | None, _option("Time", help="For cases with no cap.", show_default="as needed")
    ] = None,
    thinking_tokens: Annotated[
        int | None, _option("Time", help="Added for a model that thinks.", show_default="as needed")
    ] = None,
    repeat: Annotated[
        int | None, _option("Time", metavar="N", help="Ask each case N times.", show_default="1")
    ] = None,
    slots: Annotated[
        int | None, _option("Time", help="Answers at once.", show_default="what fits")
    ] = None,
    no_cache: Annotated[bool, _option("Time", "--no-cache", help="Reuse no answer.")] = False,
    baseline: Annotated[
        str | None, Option(metavar="RUN", help="Exit 1 if anything is worse than in that run.")
    ] = None,
    share: Annotated[
        str | None, Option(metavar="URL", help="Send the figures to a bakeoff server.")
    ] = None,
    server: Annotated[
        str | None, Option(metavar="URL", help="Run on that bakeoff server, not here.")
    ] = None,
    yes: opt.Yes = False,
    as_json: opt.Json = False,
) -> None:
    """Time models, grade their answers and say which one to run."""
    suite = suites[0] if suites else None
    if suites and len(suites) > 1:
        raise InputError("A run takes one --suite; join the files, or make a run for each.")
    _at_most_one(suite=suite, prompt=prompt, speed_only=speed_only)
    if template and not (suite or plan):
        raise InputError("--template fills in a file's columns; name one with --suite.")
    _at_most_one(no_judge=no_judge, judge=judge or judge_endpoint or judge_prompt or judge_all)
    fields = planning.read_plan_file(plan, None if suite else template) if plan else {}
    fields |= given(
        suite=planning.own_prompts(prompt)
        if prompt
        else suite and planning.named_or_read(suite, template),
        speed_only=speed_only or None,
        runtime=runtime,
        endpoint=endpoint,
        mode=mode,
        weights=weights and opt.weights_in(weights),
        pick=pick,
        repeat=repeat,
        until_sure=until_sure or None,
        budget_s=budget and opt.seconds_in(budget),
        max_tokens=max_tokens,
        thinking_tokens=thinking_tokens,
        slots=slots,
        cache=False if no_cache else None,
    )
    needs = given(
        min_quality=min_quality,
        min_tps=min_tps,
        max_memory_bytes=max_memory and opt.bytes_in(max_memory),
        max_wait_s=max_wait and opt.seconds_in(max_wait),
        patience_s=patience and opt.seconds_in(patience),
    )
    judging = given(model=judge, endpoint=judge_endpoint, all_cases=judge_all or None)

    async def job(store: "Store", settings: "Settings") -> None:
        await entrust_keys(store, settings, endpoint, judge_endpoint)
        names = models
        if not (names or "entrants" in fields):
            if server:
                raise InputError("Name the models that the server is to run.")
            keyed = await with_keys(store, settings, endpoint, None)
            names = await planning.offer_models(keyed, endpoint, yes)
        if names:
            fields["entrants"] = planning.vary(names, vary or [])
        elif vary:
            raise InputError("--vary goes with models on the command line; edit the plan instead.")
        wanted = Plan.model_validate(fields)
        changes: dict[str, object] = {"needs": wanted.needs.model_dump() | needs} if needs else {}
        planned_judge: Judge | None = wanted.judge if "judge" in fields else None
        if no_judge:
            changes["judge"] = None
        elif judging or judge_prompt or not (server or "judge" in fields):
            saved = None if server else store
            changes["judge"] = await planning.chosen_judge(
                saved, planned_judge, judge_prompt, judging
            )
        wanted = Plan.model_validate(fields | changes)
        await _measure(store, settings, wanted, yes, as_json, baseline, share, server)

    with_store(job)


def demo(runtime: opt.Runtime = None, as_json: opt.Json = False) -> None:
    """Compare two tiny models from Hugging Face. Downloads 1 GB, once."""
    plan = demo_plan(runtime or "process")
    with_store(lambda store, settings: _measure(store, settings, plan, True, as_json))


def context(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...")],
    max_ctx: Annotated[
        int | None, Option(help="The longest to try.", show_default="the trained length")
    ] = None,
    max_wait: Annotated[str, Option(help="The longest TTFT that counts as fast.")] = "60s",
    min_tps: Annotated[float | None, Option(help="The lowest rate that counts as fast.")] = None,
    runtime: opt.Runtime = None,
    endpoint: opt.Endpoint = None,
    yes: opt.Yes = False,
    as_json: opt.Json = False,
) -> None:
    """Find the largest context at which a model is still fast and right."""
    plan = Plan.model_validate(
        {
            "entrants": models,
            "sweep": {"max_ctx": max_ctx, "max_wait_s": opt.seconds_in(max_wait)},
            "needs": {"min_tps": min_tps},
            "runtime": runtime or "auto",
            "endpoint": endpoint,
            "judge": None,
        }
    )

    async def job(store: "Store", settings: "Settings") -> None:
        await entrust_keys(store, settings, endpoint, None)
        await _measure(store, settings, plan, yes, as_json)

    with_store(job)


def resume(run: opt.RunName, yes: opt.Yes = False, as_json: opt.Json = False) -> None:
    """Finish an interrupted run without repeating finished work."""

    async def job(store: "Store", settings: "Settings") -> None:
        run_id = await store.find(run)
        await lifecycle.require_own(store, run_id)
        events = await store.events(run_id)
        if ran := lifecycle.can_resume(stored := Run.from_events(events)):
            await lifecycle.resume(store, stored)
            events = await conduct(store, settings, run_id, yes)
        conclude(events, as_json, ran=ran)

    with_store(job)


async def _measure(
    store: "Store",
    settings: "Settings",
    plan: "Plan",
    yes: bool,
    as_json: bool,
    baseline: str | None = None,
    share: str | None = None,
    server: str | None = None,
) -> None:
    for url in filter(None, (share, server)):
        if not url.startswith(("http://", "https://")):
            raise InputError(f"'{url}' is not a URL such as http://localhost:8377.")
    if baseline := baseline or plan.baseline:
        baseline = baseline if server else await store.find(baseline)
        plan = plan.model_copy(update={"baseline": baseline})
    comparison = None
    if server:
        async with remote_server(server, settings) as remote:
            events = await remote.conduct(plan)
            if baseline:
                comparison = await remote.compare(baseline, Run.from_events(events[:1]).id)
    else:
        before = await store.events(baseline) if baseline else None
        events = await conduct(store, settings, await create_run(store, plan), yes)
        if before:
            comparison = await compare_here(store, before, events)
    try:
        conclude(events, as_json, comparison, remote=bool(server))
    finally:
        if share and getattr(events[-1], "status", None) in ("done", "incomplete"):
            await send(events, share, settings)


def _at_most_one(**options: object) -> None:
    chosen = [f"--{name.replace('_', '-')}" for name, value in options.items() if value]
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} exclude each other; keep one.")
