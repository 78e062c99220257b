"""How often "close enough" is said, for models whose true distance from the reference is known.

    python -m benchmarks.closeness_simulation [--trials 2000] [--seed 1]

Exits with 1 if it is said in over 5% of the runs in which every model is further off than allowed.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache

from bakeoff.scoring.closeness import closeness
from bakeoff.scoring.statistics import ALPHA, Mark

# One case's grade minus the reference's, for a model that is truly this far behind.
Draw = Callable[[random.Random, float], float]
# A share of Quality and a share of the cases, for each category.
Mix = tuple[tuple[float, float], ...]

EVEN: Mix = ((1, 1),)
LOPSIDED: Mix = ((0.5, 0.9), (0.5, 0.1))
SIZES = (20, 60, 150, 400, 1000)
# The hardest model to tell is the one that is only just too far off.
JUST_BEYOND = 1.001


def _agreement(rng: random.Random, behind: float) -> float:
    return -(rng.random() < behind)


def _both_err(rng: random.Random, behind: float) -> float:
    return rng.choices((1, -1, 0), (0.08, 0.08 + behind, 0.84 - behind))[0]


def _marks(rng: random.Random, behind: float) -> float:
    """Mostly alike, with the whole gap in rare blunders."""
    return -0.8 if rng.random() < behind / 0.8 else rng.choice((-0.2, -0.1, 0, 0, 0.1, 0.2))


SCENES: dict[str, tuple[Draw, Mix, int]] = {
    "The log is the key": (_agreement, EVEN, 1),
    "Both make mistakes": (_both_err, EVEN, 1),
    "A judge's marks, with rare blunders": (_marks, EVEN, 1),
    "A tenth of the cases is half of Quality, and holds the whole gap": (_agreement, LOPSIDED, 1),
    "Any of 2 models": (_both_err, EVEN, 2),
    "Any of 6 models": (_both_err, EVEN, 6),
}


@cache
def _outcome(marks: tuple[Mark, ...], within: float, models: int) -> str:
    return closeness(marks, "reference", within, models).outcome


def share_called_close(
    scene: str, cases: int, behind: float, within: float, trials: int, seed: int
) -> float:
    draw, mix, models = SCENES[scene]
    rng = random.Random(f"{seed} {scene} {cases} {behind} {within}")

    def is_called_close() -> bool:
        marks = []
        for place, (weight, share) in enumerate(mix, 1):
            size, gap = round(cases * share), behind / 100 / weight * (place == len(mix))
            tally = Counter(draw(rng, gap) for _ in range(size))
            marks += [Mark(value, weight / size, count) for value, count in sorted(tally.items())]
        return _outcome(tuple(marks), within, models) == "close_enough"

    return sum(any(is_called_close() for _ in range(models)) for _ in range(trials)) / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    worst = 0.0
    for title, beyond in (("Just too far off", JUST_BEYOND), ("As good as the reference", 0)):
        print(f"{title}: called close enough, on {', '.join(map(str, SIZES))} cases")
        for scene in SCENES if beyond else list(SCENES)[:3]:
            for within in (3, 10):
                shares = [
                    share_called_close(scene, n, within * beyond, within, given.trials, given.seed)
                    for n in SIZES
                ]
                worst = max(worst, *shares) if beyond else worst
                print(*(f"{share:6.1%}" for share in shares), f" within {within:2}: {scene}")
    print(f"At worst, wrongly in {worst:.1%} of runs; the limit is {ALPHA:.0%}.")
    sys.exit(worst > ALPHA)


if __name__ == "__main__":
    main()
