"""Which judge is the current one, and how each stands."""

from datetime import UTC, datetime

from pydantic import AwareDatetime, Field

from bakeoff.library.names import check_name
from bakeoff.records.plan import Judge
from bakeoff.records.run import Run
from bakeoff.store.database import Store
from bakeoff_judge.grades import JudgeAudit
from bakeoff_judge.record import Record, digest
from bakeoff_judge.rubric import instructions

_STANDING = "standing "


class Standing(Record):
    """The test that decides whether a judge's marks count in later runs."""

    judge: Judge
    audit: JudgeAudit
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))


class _Moment(Record):
    at: AwareDatetime


async def default_judge(store: Store) -> Judge:
    return await store.preferences.get("judge", Judge) or Judge()


async def save_default_judge(store: Store, judge: Judge) -> None:
    check_name(judge.model, judge.endpoint)
    await store.preferences.put("judge", judge)
    await store.preferences.put("judge saved", _Moment(at=datetime.now(UTC)))


async def current_judge(store: Store, run_id: str) -> Judge:
    """The later choice: the run's own judge, or the saved default."""
    events = await store.events(run_id, "planned", "requeued", "judge_seated")
    run = Run.from_events(events)
    asked = [
        event.at
        for event in events
        if event.type == "planned" or (event.type == "requeued" and event.judge == run.judge)
    ]
    saved = await store.preferences.get("judge saved", _Moment)
    if run.judge and not (saved and saved.at > max(asked)):
        return run.judge
    return await default_judge(store)


async def save_standing(store: Store, judge: Judge, audit: JudgeAudit) -> None:
    await store.preferences.put(_name(judge), Standing(judge=judge, audit=audit))


async def standings(store: Store) -> list[Standing]:
    """Newest first, of the judges that were tested as they would be asked today."""
    names = [name for name in await store.preferences.names() if name.startswith(_STANDING)]
    found = {name: await store.preferences.get(name, Standing) for name in names}
    current = (each for name, each in found.items() if each and _name(each.judge) == name)
    return sorted(current, key=lambda standing: standing.at, reverse=True)


def _name(judge: Judge) -> str:
    return _STANDING + digest([judge.model, judge.endpoint, instructions(judge.prompt)])
