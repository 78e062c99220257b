"""What rules an entrant out as the one to run."""

from collections.abc import Iterator
from typing import NamedTuple

from bakeoff.records import figures
from bakeoff.records.plan import Needs
from bakeoff.records.report import EntrantReport
from bakeoff.scoring.formulas import reaches


class Broken(NamedTuple):
    """A limit of the user's: in brief, and as a clause with the figures."""

    brief: str
    clause: str


def broken_limits(entrant: EntrantReport, needs: Needs) -> list[Broken]:
    found = [*_on_hardware(entrant, needs), *_on_wait(entrant, needs)]
    if entrant.quality is not None and not reaches(entrant.quality, needs.min_quality):
        floor = f"{needs.min_quality:g}"
        clause = f"its Quality of {figures.points(entrant.quality)} is under the floor of {floor}"
        found.append(Broken(f"Quality under {floor}", clause))
    if (near := entrant.closeness) and near.outcome == "not_close_enough":
        clause = f"it is not close enough to {near.reference}"
        found.append(Broken(f"Over {near.within:g} behind", clause))
    return found


def within_limits(entrant: EntrantReport, needs: Needs) -> EntrantReport:
    """One that breaks a limit of the user's gets no praise."""
    broken = broken_limits(entrant, needs)
    if not (broken and entrant.verdict):
        return entrant
    verdict = entrant.verdict if entrant.verdict == "NOT RECOMMENDED" else None
    return entrant.model_copy(update={"verdict": verdict, "broken_limit": broken[0].brief})


def hardware_obstacles(entrant: EntrantReport, needs: Needs) -> list[str]:
    """Those that are known before it has answered anything."""
    own = [entrant.disqualified] if entrant.disqualified else []
    return own + [limit.clause for limit in _on_hardware(entrant, needs)]


def speed_obstacles(entrant: EntrantReport, needs: Needs) -> list[str]:
    """Those that better answers would not lift."""
    return hardware_obstacles(entrant, needs) + [each.clause for each in _on_wait(entrant, needs)]


def obstacles(entrant: EntrantReport, needs: Needs) -> list[str]:
    found = [entrant.disqualified] if entrant.disqualified else []
    found += [limit.clause for limit in broken_limits(entrant, needs)]
    # With answers to go by, the pick has already weighed the wait.
    if entrant.verdict == "NOT RECOMMENDED" and entrant.quality is None and not found:
        found.append(f"its hardware fit of {figures.points(entrant.global_score)} is too low")
    return found


def _on_hardware(entrant: EntrantReport, needs: Needs) -> Iterator[Broken]:
    if needs.min_tps and (entrant.tps is None or entrant.tps < needs.min_tps):
        speed = "an unknown speed" if entrant.tps is None else figures.rate(entrant.tps)
        least = f"{needs.min_tps:g} tok/s"
        yield Broken(f"Under {least}", f"{speed} does not meet your minimum of {least}")
    if needs.max_memory_bytes and (entrant.memory_bytes or 0) > needs.max_memory_bytes:
        size, most = figures.size(entrant.memory_bytes), figures.size(needs.max_memory_bytes)
        yield Broken(f"Over {most}", f"it takes {size}, over your limit of {most}")


def _on_wait(entrant: EntrantReport, needs: Needs) -> Iterator[Broken]:
    if needs.max_wait_s and (entrant.wait_s or 0) > needs.max_wait_s:
        wait, most = figures.seconds(entrant.wait_s), f"{needs.max_wait_s:g} s"
        yield Broken(f"Wait over {most}", f"a reply takes {wait}, over your limit of {most}")
