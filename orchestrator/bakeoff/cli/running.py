"""The commands that measure."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from bakeoff.app.demo import demo_plan
from bakeoff.app.either_form import App, find_baseline
from bakeoff.app.files import one_or_several, read_plan_file
from bakeoff.app.keys import entrust_keys, with_keys
from bakeoff.app.local import LocalApp
from bakeoff.app.remote import open_remote, require_url
from bakeoff.app.system_files import once_per_file
from bakeoff.cli import options as opt
from bakeoff.cli import planning
from bakeoff.cli.planning import given
from bakeoff.cli.run_outcome import conclude, conduct
from bakeoff.cli.session import with_app
from bakeoff.cli.sharing import send
from bakeoff.cli.terminal import say
from bakeoff.records.errors import InputError
from bakeoff.records.plan import Plan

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
        Option(
            "--suite", metavar="NAME|FILE", help="What to answer; repeatable.", show_default="quick"
        ),
    ] = None,
    prompt: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A prompt of your own; repeatable.")
    ] = None,
    template: opt.Template = None,
    prompt_column: opt.PromptColumn = None,
    expected_column: opt.ExpectedColumn = None,
    id_column: opt.IdColumn = None,
    key_fields: opt.Fields = None,
    grader: opt.Grader = None,
    speed_only: Annotated[bool, Option("--speed-only", help="Only time the models.")] = False,
    vary: Annotated[
        list[str] | None, Option(metavar="SETTING=A,B", help="Enter each model once per value.")
    ] = None,
    system_file: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Enter each model once per system prompt; repeatable."),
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
    reference: Annotated[
        str | None,
        _option(
            "Your needs", metavar="ENTRANT", help="Hold the others against it, or a log's model."
        ),
    ] = None,
    within: Annotated[
        float | None,
        _option(
            "Your needs",
            metavar="POINTS",
            help="How far behind it is close enough.",
            show_default="5",
        ),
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
    fail_under: Annotated[
        float | None, Option(metavar="QUALITY", help="Exit 1 if any entrant's Quality is lower.")
    ] = None,
    baseline: Annotated[
        str | None,
        Option(metavar="RUN|FILE", help="Exit 1 if anything is worse than in that run or export."),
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
    _at_most_one(suite=suites, prompt=prompt, speed_only=speed_only)
    _at_most_one(grader=grader, server=server)
    columns = opt.columns_in(template, prompt_column, expected_column, id_column, key_fields)
    if columns and not (suites or plan):
        raise InputError("--template and the column flags need a file; name one with --suite.")
    _at_most_one(no_judge=no_judge, judge=judge or judge_endpoint or judge_prompt or judge_all)
    fields = read_plan_file(plan, None if suites else columns) if plan else {}
    fields |= given(
        suite=planning.own_prompts(prompt)
        if prompt
        else one_or_several(suites, columns)
        if suites
        else None,
        speed_only=speed_only or None,
        runtime=runtime,
        endpoint=endpoint,
        mode=mode,
        weights=weights and opt.weights_in(weights),
        pick=pick,
        reference=reference,
        within=within,
        repeat=repeat,
        until_sure=until_sure or None,
        budget_s=budget and opt.seconds_in(budget),
        max_tokens=max_tokens,
        thinking_tokens=thinking_tokens,
        slots=slots,
        fail_under=fail_under,
        cache=False if no_cache else None,
    )
    needs = given(
        min_quality=min_quality,
        min_tps=min_tps,
        max_memory_bytes=max_memory and opt.bytes_in(max_memory),
        max_wait_s=max_wait and opt.seconds_in(max_wait),
        patience_s=patience and opt.seconds_in(patience),
    )
    if "suite" in fields:
        planning.noting_ignored(fields["suite"])
    judging = given(model=judge, endpoint=judge_endpoint, all_cases=judge_all or None)

    if share:
        require_url(share)

    async def job(here: LocalApp) -> None:
        await entrust_keys(here.store, here.settings, endpoint, judge_endpoint)
        names = models
        if not (names or "entrants" in fields):
            if server:
                raise InputError("Name the models that the server is to run.")
            keyed = await with_keys(here.store, here.settings, endpoint, None)
            names = await planning.offer_models(keyed, endpoint, yes)
        if names:
            fields["entrants"] = planning.vary(names, vary or [])
        elif vary:
            raise InputError("--vary goes with models on the command line; edit the plan instead.")
        wanted = Plan.model_validate(fields)
        fields["entrants"] = once_per_file(wanted.entrants, system_file or [])
        async with open_remote(server, here.settings) if server else nullcontext(here) as app:
            if needs:
                fields["needs"] = wanted.needs.model_dump() | needs
            if no_judge:
                fields["judge"] = None
            elif judging or judge_prompt:
                base = ("judge" in fields and wanted.judge) or await app.default_judge()
                fields["judge"] = planning.chosen_judge(base, judge_prompt, judging)
            if named := baseline or wanted.baseline:
                fields["baseline"] = await find_baseline(app, named)
            await _measure(app, Plan.model_validate(fields), as_json, share, server)

    with_app(job, yes, grader=grader)


def demo(runtime: opt.Runtime = None, as_json: opt.Json = False) -> None:
    """Compare two tiny models from Hugging Face. Downloads 1 GB, once."""
    plan = demo_plan(runtime or "process")
    with_app(lambda app: _measure(app, plan, as_json), yes=True)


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

    async def job(app: LocalApp) -> None:
        await entrust_keys(app.store, app.settings, endpoint, None)
        await _measure(app, plan, as_json)

    with_app(job, yes)


def resume(
    run: opt.RunName, grader: opt.Grader = None, yes: opt.Yes = False, as_json: opt.Json = False
) -> None:
    """Finish an interrupted run without repeating finished work."""

    async def job(app: App) -> None:
        run_id = await app.find(run)
        await app.resume(run_id)
        ran = (await app.summary(run_id)).status == "queued"
        conclude(await conduct(app, run_id), as_json, ran=ran)

    with_app(job, yes, grader=grader)


async def _measure(
    app: App, plan: Plan, as_json: bool, share: str | None = None, server: str | None = None
) -> None:
    run_id = await app.start(plan)
    if server:
        say(f"Started as {server.rstrip('/')}/runs/{run_id}/live")
    report = await conduct(app, run_id)
    comparison = await app.compare(plan.baseline, run_id) if plan.baseline else None
    try:
        conclude(report, as_json, comparison, remote=bool(server))
    finally:
        if share and report.status in ("done", "incomplete"):
            await send(app, run_id, share)


def _at_most_one(**options: object) -> None:
    chosen = [f"--{name.replace('_', '-')}" for name, value in options.items() if value]
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} exclude each other; keep one.")
