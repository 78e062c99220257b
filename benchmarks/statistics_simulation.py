"""Seeded simulations of the statistics, through whole reports of made-up runs.

python -m benchmarks.statistics_simulation [--trials N] [PART...]
"""

import argparse
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean, median, stdev

from bakeoff.records.events import Dropped, Event, Round
from bakeoff.records.plan import Needs
from bakeoff.records.report import Interval
from bakeoff.records.run import Run
from bakeoff.records.sample import Sample
from bakeoff.scoring.early_stopping import hopeless
from bakeoff.scoring.formulas import price_of_waiting
from bakeoff.scoring.probes import TPS_DRIFT, TTFT_DRIFT, is_steady
from bakeoff.work.comparison import compare_runs
from bakeoff.work.report import build_report
from tests.support.runs import Model, make_run, probe

# Quality from 0 to 1, tok/s and TTFT in ms: what a model would average for ever.
Truth = tuple[float, float, float]
FAR_APART = [(0.1, 120, 100), (0.25, 60, 200), (0.45, 20, 600)]
# Of the answers in a made-up run, which take from 30 to 260.
MEDIAN_TOKENS = 145


def drifting(name: str, truth: Truth, rng: random.Random, cases: int, drift: float = 1) -> Model:
    """One session of a model: its speed is a little off, and its cases are a random sample.

    Asked a case again, it answers as before, which is the worst that repeats can do.
    """
    quality, tps, ttft_ms = truth
    passes = [rng.random() < quality for _ in range(cases)]
    marks = [1 + 4 * rng.betavariate(4 * quality, 4 * (1 - quality)) for _ in range(cases)]
    return Model(
        name,
        passes=lambda n: passes[n % cases],
        mark=lambda n: marks[n % cases],
        tps=tps * rng.lognormvariate(0, drift * TPS_DRIFT),
        ttft_ms=ttft_ms * rng.lognormvariate(0, drift * TTFT_DRIFT),
    )


def sessions(
    truths: Sequence[Truth], cases: int, open_cases: int, trials: int, **plan: object
) -> Iterator[list[Event]]:
    rng = random.Random(1)
    for trial in range(trials):
        models = [drifting(f"m{n}", truth, rng, cases) for n, truth in enumerate(truths)]
        needs = {"min_quality": 0}
        yield make_run(models, cases, open_cases=open_cases, seed=trial, needs=needs, **plan)


def false_claims(
    truths: Sequence[Truth], cases: int, open_cases: int, trials: int, **plan: object
) -> list[float]:
    """How often the leader is called clearly ahead of anyone: as the pick, and on answers."""
    advice = [
        build_report(events).recommendation
        for events in sessions(truths, cases, open_cases, trials, **plan)
    ]
    claims = [{lead.measure == "quality" for lead in each.leads if lead.clear} for each in advice]
    return [fmean(on_answers in each for each in claims) for on_answers in (False, True)]


def equally_good(quality: float, slow_tps: float, fast_tps: float) -> list[Truth]:
    """Two models, the slower one's better answers being worth exactly their wait."""
    slow, fast = (
        price_of_waiting(0.2 + (MEDIAN_TOKENS - 1) / tps, Needs().patience_s)
        for tps in (slow_tps, fast_tps)
    )
    return [(quality, slow_tps, 200), (quality - (slow - fast) / 100, fast_tps, 200)]


def coverage(quality: float, cases: int, open_cases: int, trials: int) -> list[float]:
    """How often the intervals hold the true Quality and the true Score."""
    score = 0.35 * 500 / 7 + 0.15 * 75 + 50 * quality
    entrants = [
        build_report(events).entrants[0]
        for events in sessions([(quality, 64, 200)], cases, open_cases, trials)
    ]

    def holds(bounds: Interval | None, truth: float) -> bool:
        return bounds is not None and bounds.low <= truth <= bounds.high

    return [
        fmean(holds(each.quality_interval, 100 * quality) for each in entrants),
        fmean(holds(each.score_interval, score) for each in entrants),
    ]


def race(events: Sequence[Event], looks: Iterable[int], seed: int) -> tuple[list[str], int]:
    """Replays a finished run in rounds. Returns who is left, and after how many cases."""
    answers = [event for event in events if event.type in ("answered", "checked")]
    run = Run.from_events(event for event in events if event.type not in ("answered", "checked"))
    order = list(run.cases)
    random.Random(seed).shuffle(order)
    left, drawn = list(run.entrants), 0
    for look in looks:
        run.apply(Round(entrants=tuple(left), case_ids=tuple(order[drawn:look])))
        for event in answers:
            if event.case_id in run.rounds[-1].case_ids and event.entrant in left:
                run.apply(event)
        drawn = look
        for label, reason in hopeless(run).items():
            run.apply(Dropped(entrant=label, reason=reason))
            left.remove(label)
        if len(left) == 1:
            return left, drawn
    return left, len(order)


def races(truths: Sequence[Truth], every: int, trials: int) -> tuple[float, float]:
    """How often the full run's winner is dropped, and the median share of 220 cases drawn."""
    rng, wrong, used = random.Random(1), [], []
    for trial in range(trials):
        models = [
            Model(f"m{n}", skill=quality, tps=tps, ttft_ms=ttft_ms)
            for n, (quality, tps, ttft_ms) in enumerate(truths)
        ]
        events = make_run(models, 220, seed=trial, judge=None)
        full = build_report(events).recommendation
        left, drawn = race(events, range(every, 220, every), rng.randrange(2**32))
        wrong.append((full.pick or full.closest) not in left)
        used.append(drawn / 220)
    return fmean(wrong), median(used)


def alarms(slowdown: float, drift: float, trials: int) -> float:
    """How often a second run is called a regression. `drift` scales the allowance for it."""
    rng = random.Random(1)

    def session(tps: float) -> list[Event]:
        model = drifting("m", (0.7, tps, 200), rng, 0, drift)
        return make_run([model], cases=0, seed=rng.randrange(10_000))

    return fmean(
        compare_runs(session(60), session(60 * (1 - slowdown))).regressed for _ in range(trials)
    )


def probing(noise: float, trials: int) -> tuple[float, float]:
    """The mean number of probes until steady, and the spread of the TPS that they give."""
    rng, counts, rates = random.Random(1), [], []
    for _ in range(trials):
        samples: list[Sample] = []
        while not is_steady(samples):
            samples.append(probe(rng.lognormvariate(0, noise), 200 * rng.lognormvariate(0, noise)))
        counts.append(len(samples))
        rates.append(median(sample.tps or 0 for sample in samples))
    return fmean(counts), stdev(rates)


def show_claims(trials: int) -> None:
    print("Equal entrants called clearly different (the pick, answers)")
    for entrants, cases, open_cases in (
        (2, 14, 0),
        (2, 20, 6),
        (2, 20, 20),
        (2, 220, 20),
        (6, 60, 0),
    ):
        # The default suite's shape sits close to the limit, so needs more trials to tell.
        repeats = 6 * trials if (cases, open_cases) == (20, 6) else trials
        rates = false_claims([(0.6, 64, 200)] * entrants, cases, open_cases, repeats)
        print(f"  {entrants} entrants, {cases} cases ({open_cases} open): {_percent(rates)}")
    rates = false_claims([(0.6, 64, 200)] * 2, 20, 6, trials, repeat=5)
    print(f"  2 entrants, 20 cases (6 open), 5 times each: {_percent(rates)}")
    print("Better answers that are worth exactly their wait, called clearly different")
    for cases, quality, slow, fast in (
        (20, 0.7, 32, 128),
        (20, 0.98, 10, 150),
        (100, 0.98, 32, 128),
        (100, 0.7, 10, 150),
    ):
        rate = false_claims(equally_good(quality, slow, fast), cases, 0, trials)[0]
        print(
            f"  Quality {100 * quality:.0f}, {slow} against {fast} tok/s, {cases} cases: {rate:.1%}"
        )
    print("Equal Scores from unequal speeds, called clearly different")
    for cases, slow, fast in ((20, 0.7, 0.6), (20, 0.98, 0.78), (100, 0.98, 0.88), (100, 0.7, 0.5)):
        truths = [(slow, 32, 200), (fast, 32 * 2 ** (10 * (slow - fast)), 200)]
        rate = false_claims(truths, cases, 0, trials, pick="score")[0]
        print(f"  Quality {100 * slow:.0f} against {100 * fast:.0f}, {cases} cases: {rate:.1%}")


def show_coverage(trials: int) -> None:
    print("Intervals that hold the truth (Quality, Score), for true Qualities of 10, 50, 80, 97")
    for cases, open_cases in ((14, 0), (20, 6), (20, 20), (220, 20)):
        rates = [coverage(quality, cases, open_cases, trials) for quality in (0.1, 0.5, 0.8, 0.97)]
        print(f"  {cases} cases ({open_cases} open): {'; '.join(map(_percent, rates))}")


def show_racing(trials: int) -> None:
    print("Racing on 220 cases, looking every 16 (winner dropped, median share drawn)")
    for title, truths in {
        "Quality 10, 25, 45 at 120, 60, 20 tok/s": FAR_APART,
        "Quality 40, 60, 85 at one speed": [(quality, 60, 200) for quality in (0.4, 0.6, 0.85)],
        "Three equals at Quality 70": [(0.7, 60, 200)] * 3,
        "Better answers, just worth their wait": equally_good(0.9, 10, 150),
        "Two at the floor, one far faster": [(0.5, 200, 100), (0.55, 20, 400)],
    }.items():
        print(f"  {title}: {_percent(races(truths, 16, trials // 6))}")
    print(f"  The first, looking every 4: {_percent(races(FAR_APART, 4, trials // 6))}")


def show_alarms(trials: int) -> None:
    print("Regressions called (unchanged, 15% slower), by how much TPS varies between runs")
    for drift in (0, 1 / 3, 1):
        rates = [alarms(slowdown, drift, trials) for slowdown in (0, 0.15)]
        print(f"  {drift * TPS_DRIFT:.0%}: {_percent(rates)}")


def show_probing(trials: int) -> None:
    print("Probes until steady, and the spread of the median, by the spread of one probe")
    for noise in (0.005, 0.02, 0.05, 0.1):
        count, spread = probing(noise, trials)
        print(f"  {noise:.1%}: {count:.1f} probes, {spread:.1%}")


def _percent(rates: Iterable[float]) -> str:
    return ", ".join(f"{rate:.1%}" for rate in rates)


PARTS: dict[str, Callable[[int], None]] = {
    "claims": show_claims,
    "coverage": show_coverage,
    "racing": show_racing,
    "alarms": show_alarms,
    "probing": show_probing,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--trials", type=int, default=600)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.trials)
