"""Working out which entrant a plan's `reference` names, and which is the log's own replies."""

from collections.abc import Sequence
from contextlib import suppress

from bakeoff.records.aliases import with_aliases
from bakeoff.records.errors import InputError
from bakeoff.records.plan import LOGGED, MAX_ENTRANTS, Entrant, Plan
from bakeoff.records.variants import parse_variant
from bakeoff.work.answers.logged import replies_of
from bakeoff_judge.suite import Case, Suite


def with_reference(plan: Plan, suite: Suite | None) -> Plan:
    """The plan with `logged` set, and with `reference` as the identity of one of its entrants."""
    cases = suite.cases if suite else ()
    logs = _logged_models(cases)
    entrants = [
        each.model_copy(update={"logged": True}) if each.model == LOGGED and logs else each
        for each in plan.entrants
    ]
    wanted = plan.reference or next((each.identity for each in entrants if each.logged), None)
    if wanted is None and plan.within is not None:
        raise InputError("--within needs an entrant to be near to; name one with --reference.")
    if wanted is None:
        return plan
    if not suite:
        raise InputError("--reference goes by Quality, which needs a suite to answer.")
    named = _named(wanted, entrants)
    if not named and wanted in logs:
        named = [Entrant(model=wanted, logged=True)]
        entrants += named
    if len(named) != 1:
        raise InputError(_not_one(wanted, named, entrants, logs))
    _check(plan, entrants, named[0], cases)
    return plan.model_copy(update={"entrants": tuple(entrants), "reference": named[0].identity})


def _logged_models(cases: Sequence[Case]) -> list[str]:
    models = dict.fromkeys(case.logged.model for case in cases if case.logged)
    return [LOGGED, *filter(None, models)] if models else []


def _named(wanted: str, entrants: Sequence[Entrant]) -> list[Entrant]:
    """As a report calls it, as it was entered, or by its model alone."""
    typed = wanted
    with suppress(ValueError):
        typed = Entrant.model_validate(parse_variant(wanted)).identity

    def is_meant(entrant: Entrant) -> bool:
        by_file = entrant.model_copy(update={"system": entrant.system_name or entrant.system})
        return wanted == entrant.label or typed in (entrant.identity, by_file.identity)

    aliased = with_aliases(entrants)
    exact = list(filter(is_meant, aliased))
    return exact or [each for each in aliased if wanted in (each.model, each.name)]


def _not_one(
    wanted: str, named: Sequence[Entrant], entrants: Sequence[Entrant], logs: Sequence[str]
) -> str:
    if named:
        return f"{wanted} is entered more than once; name one of {_listed(named)} as the reference."
    if wanted == LOGGED:
        return "The suite holds no logged replies; give a log, or name a model as the reference."
    of_log = f", or the log's own replies: {', '.join(logs[:10])}" * bool(logs)
    return (
        f"The reference {wanted} is no entrant; choose {_listed(with_aliases(entrants))}{of_log}."
    )


def _listed(entrants: Sequence[Entrant]) -> str:
    return ", ".join(each.label for each in entrants)


def _check(
    plan: Plan, entrants: Sequence[Entrant], reference: Entrant, cases: Sequence[Case]
) -> None:
    logged = [each for each in entrants if each.logged]
    if len(logged) > 1:
        raise InputError(f"The log is entered twice, as {_listed(logged)}; keep one.")
    for each in logged:
        if each.model_dump(exclude_none=True).keys() - {"model", "name", "alias", "logged"}:
            raise InputError(f"{each.model} is not asked again, so it takes no setting but a name.")
        if not replies_of(each.model, cases):
            raise InputError(f"The suite holds no logged reply of {each.model}; leave it out.")
    if all(each.logged or each.identity == reference.identity for each in entrants):
        raise InputError("The reference is never the pick; name a model to hold against it.")
    if len(entrants) > MAX_ENTRANTS:
        raise InputError(f"With the log, there are over {MAX_ENTRANTS} entrants; leave one out.")
    if plan.until_sure:
        raise InputError(
            "--until-sure stops once the winner is known, not whether it is close enough to the "
            "reference; use --budget to save time."
        )
