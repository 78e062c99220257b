"""The commands that work with the judge alone."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from bakeoff.app.files import name_of, read_file
from bakeoff.app.judge_checks import check_judge
from bakeoff.app.keys import entrust_keys, with_keys
from bakeoff.app.local import LocalApp
from bakeoff.cli import options as opt
from bakeoff.cli.planning import chosen_judge, given
from bakeoff.cli.run_outcome import conclude, conduct
from bakeoff.cli.session import with_app
from bakeoff.cli.terminal import say, tell, tell_json, tell_table
from bakeoff.records.figures import percent
from bakeoff_judge.audit import BUILT_IN_SOURCE, PAIRS_FOR_STANDING, built_in_pairs, read_pairs
from bakeoff_judge.grades import JudgeAudit
from bakeoff_judge.importers.reading import MAX_SUITE_BYTES


def judge(
    run: opt.RunName,
    model: opt.JudgeModel = None,
    judge_endpoint: opt.JudgeEndpoint = None,
    judge_prompt: opt.JudgePrompt = None,
    judge_all: opt.JudgeAll = False,
    yes: opt.Yes = False,
    as_json: opt.Json = False,
) -> None:
    """Grade a stored run's answers, with its current judge or another."""

    async def job(app: LocalApp) -> None:
        run_id = await app.find(run)
        options = given(model=model, endpoint=judge_endpoint, all_cases=judge_all or None)
        chosen = chosen_judge(await app.current_judge(run_id), judge_prompt, options)
        await entrust_keys(app.store, app.settings, None, judge_endpoint)
        await app.judge_again(run_id, chosen)
        conclude(await conduct(app, run_id), as_json)

    with_app(job, yes)


def judge_check(
    model: Annotated[str | None, typer.Argument(show_default="the default judge")] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labelled pairs in LLMBar's format.")
    ] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Let later runs go by the result. Needs 30 pairs.")
    ] = False,
    endpoint: opt.Endpoint = None,
    judge_prompt: opt.JudgePrompt = None,
    runtime: opt.Runtime = None,
    yes: opt.Yes = False,
    as_json: opt.Json = False,
) -> None:
    """Measure how often a judge prefers the better of two answers. Exit 1: not to be trusted."""
    if pairs:
        source = name_of(pairs)
        labelled = read_pairs(source, read_file(pairs, MAX_SUITE_BYTES))
    else:
        labelled, source = built_in_pairs(short=False), BUILT_IN_SOURCE
    finished = count(1)

    def on_pair() -> None:
        if (done := next(finished)) % 5 == 0:
            say(f"{done}/{len(labelled)} pairs", "dim")

    async def job(app: LocalApp) -> None:
        options = given(model=model, endpoint=endpoint)
        chosen = chosen_judge(await app.default_judge(), judge_prompt, options)
        await entrust_keys(app.store, app.settings, endpoint, endpoint)
        audit = await check_judge(
            app.store,
            await with_keys(app.store, app.settings, endpoint, chosen),
            chosen,
            labelled,
            source,
            save=save,
            runtime=runtime or "auto",
            confirm=app.confirm,
            on_pair=on_pair,
        )
        if as_json:
            tell_json(audit)
        else:
            rows = [
                (chosen.model, audit.right, audit.tied, audit.ungraded),
                ("The longer answer wins", audit.longer_right, 0, 0),
            ]
            tell_table(
                (f"{audit.pairs} pairs from {source}", ">Right", ">Share", ">Tied", ">Unreadable"),
                (
                    (name, str(right), percent(right / audit.pairs), str(tied), str(ungraded))
                    for name, right, tied, ungraded in rows
                ),
            )
            tell(_outcome(audit, save), "bold")
        if not audit.trusted:
            raise typer.Exit(1)

    with_app(job, yes)


def _outcome(audit: "JudgeAudit", saved: bool) -> str:
    if saved:
        effect = "count in" if audit.trusted else "be shown, but left out of"
        return f"From now on this judge's marks will {effect} Quality."
    if audit.trusted:
        found = "It tells the better answer from the worse, beyond luck."
    elif audit.pairs < PAIRS_FOR_STANDING:
        found = "So few pairs do not show that it does better than luck."
    else:
        found = "It does no better than luck."
    how = f"--save does, given {PAIRS_FOR_STANDING} pairs or more"
    return f"{found} This trial changes no later run; {how}."
