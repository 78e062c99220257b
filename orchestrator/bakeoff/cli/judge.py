"""The commands that work with the judge alone."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from bakeoff.app.lifecycle import requeue_for_judge, require_own
from bakeoff.cli import options as opt
from bakeoff.cli.conducting import conclude, conduct
from bakeoff.cli.keys import entrust_keys, with_keys
from bakeoff.cli.planning import chosen_judge, given
from bakeoff.cli.questions import confirm_downloads
from bakeoff.cli.session import name_of, read_file, with_store
from bakeoff.cli.terminal import say, tell, tell_json, tell_table
from bakeoff.engine.judge_choice import current_judge
from bakeoff.engine.served_judge import check_judge
from bakeoff.records.figures import percent
from bakeoff.records.run import Run
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store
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

    async def job(store: "Store", settings: "Settings") -> None:
        run_id = await store.find(run)
        await require_own(store, run_id)
        events = await store.events(run_id)
        stored, current = Run.from_events(events), await current_judge(store, events)
        options = given(model=model, endpoint=judge_endpoint, all_cases=judge_all or None)
        chosen = await chosen_judge(store, current, judge_prompt, options)
        await entrust_keys(store, settings, None, judge_endpoint)
        keyed = await with_keys(store, settings, stored.plan.endpoint, chosen)
        await requeue_for_judge(
            store, keyed, stored, chosen, lambda downloads: confirm_downloads(downloads, yes)
        )
        conclude(await conduct(store, settings, stored.id, yes=True), as_json)

    with_store(job)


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

    async def job(store: "Store", settings: "Settings") -> None:
        chosen = await chosen_judge(
            store, None, judge_prompt, given(model=model, endpoint=endpoint)
        )
        await entrust_keys(store, settings, endpoint, endpoint)
        audit = await check_judge(
            store,
            await with_keys(store, settings, endpoint, chosen),
            chosen,
            labelled,
            source,
            save=save,
            runtime=runtime or "auto",
            confirm=lambda downloads: confirm_downloads(downloads, yes),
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

    with_store(job)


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
