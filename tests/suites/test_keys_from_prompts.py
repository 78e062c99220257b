"""Generated keys, worked out again from nothing but the prompt's text, mostly by brute force.

This shows that a prompt says what its generator meant, and that a puzzle has one solution.
"""

import calendar
import contextlib
import io
import math
import re
from fractions import Fraction
from itertools import combinations, count, pairwise, permutations, product

import pytest

from bakeoff_judge.suites import math_problems, puzzles, traces
from bakeoff_judge.suites.catalog import built_in_suite

CASES = {case.id.partition("-")[2]: case for case in built_in_suite("standard").cases}
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def only(values):
    (value,) = set(values)
    return value


def arithmetic(text, _):
    return eval(re.search(r"What is (.*)\?", text)[1])


def change(_, n):
    return n[-1] - sum(a * b for a, b in zip(n[:-1:2], n[1::2], strict=True))


def percentages(text, n):
    if len(n) == 2:
        return Fraction(n[0] * n[1], 100)
    rise, fall = map(int, re.findall(r"(\d+)%", text))
    factor = (1 + Fraction(rise, 100)) * (1 - Fraction(fall, 100))
    return n[2] / factor if "at the start" in text else n[0] * factor


def equations(text, _):
    rows = [list(map(int, re.findall(r"\d+", line))) for line in text.splitlines() if "=" in line]
    return only(
        values[0]
        for values in product(range(32), repeat=len(rows))
        if all(sum(f * v for f, v in zip(row, values, strict=False)) == row[-1] for row in rows)
    )


def beacons(_, n):
    return next(t for t in count(1) if not any(t % period for period in n))


def remainders(_, n):
    return next(x for x in count(1) if [x % divisor for divisor in n[1::2]] == n[::2])


def multiples(_, n):
    return len({x for divisor in n[2:] for x in range(divisor, n[1] + 1, divisor)})


def committees(_, n):
    teams = combinations("n" * n[0] + "d" * n[1], n[2])
    return sum(team.count("d") >= sum(n[3:]) for team in teams)


def powers(_, n):
    return n[0] ** n[1] % n[2]


def seats(text, n):
    rows = {row: n[1] + (row - 1) * n[2] for row in range(1, n[0] + 1)}
    if "last row" in text:
        return rows[n[0]]
    return sum(size for row, size in rows.items() if "closed" not in text or row % n[-1])


def area(text, n):
    if "rectangle" in text:
        return n[0] * n[1]
    a, *rest = (complex(int(x), int(y)) for x, y in re.findall(r"(-?\d+), (-?\d+)", text))
    total = 0
    for b, c in pairwise(rest):
        sides = abs(a - b), abs(b - c), abs(c - a)
        half = sum(sides) / 2
        total += math.sqrt(half * math.prod(half - side for side in sides))
    return round(total, 6)


def cyclists(_, n):
    first = n[1]
    second, lost = {2: (0, 0), 3: (n[-1], 0), 5: (n[-2], sum(n[2::2]))}[len(n)]
    return next(t for t in range(999) if first * t + second * max(t - lost, 0) == n[0] * 60)


def routes(text, _):
    _, (width, height), *closed = map(eval, re.findall(r"\(\d+, \d+\)", text))
    moves = range(width + height)
    paths = (
        {(x := sum(step <= n for step in across), n + 1 - x) for n in moves}
        for across in combinations(moves, width)
    )
    return sum(path.isdisjoint(closed) for path in paths)


def queue(text, _):
    ahead = re.findall(r"(\w+) is somewhere ahead of (\w+)", text)
    apart = re.findall(r"Exactly (\d) \w+ \w+ between (\w+) and (\w+)", text)
    order = only(
        p
        for p in permutations(re.findall(r"[A-Z]\w+", text.partition(" stand")[0]))
        if all(p.index(a) < p.index(b) for a, b in ahead)
        and all(abs(p.index(a) - p.index(b)) == int(n) + 1 for n, a, b in apart)
    )
    return order[int(re.search(r"in place (\d)", text)[1]) - 1]


def liars(text, _):
    coins = {name: int(n) for name, n in re.findall(r"(\w+) has (\d+)", text)}
    claims = re.findall(r'(\w+) says: "(.*)"', text)

    def holds(claim, honest):
        needed = 1 if "Exactly one" in claim else 2 if "both honest" in claim else 0
        return sum(name in claim for name in honest) == needed

    groups = (group for size in range(len(coins) + 1) for group in combinations(coins, size))
    honest = only(g for g in groups if all((who in g) == holds(c, g) for who, c in claims))
    return sum(map(coins.get, honest))


def swaps(text, _):
    name = re.search(r"does (\w+) have", text)[1]
    for a, b in reversed(re.findall(r"(\w+) and (\w+)", text.partition("order:")[2])):
        name = {a: b, b: a}.get(name, name)
    return re.search(rf"{name} has the (\w+)", text)[1]


def weekday(text, n):
    named = only(index for index, day in enumerate(DAYS) if day in text)
    return DAYS[(named + sum(n) + 2 * ("before yesterday" in text)) % 7]


def walk(text, _):
    place, facing = 0, 1j
    for turn, blocks in re.findall(r"Turn (\w+) and walk (\d+)", text):
        facing *= {"left": 1j, "right": -1j, "around": -1}[turn]
        place += facing * int(blocks)
    return abs(place.real) + abs(place.imag)


def syllogism(text, _):
    kind = re.search(r"Pip is a (\w+)", text)[1]
    while wider := re.findall(rf"Every {kind} is (?:a )?(\w+)", text):
        kind = only(wider)
    return kind


def fares(text, _):
    flights = re.findall(r"(\w+) - (\w+): (\d+)", text)
    flights += [(b, a, fare) for a, b, fare in flights]
    start, end = re.search(r"from (\w+) to (\w+)\?", text).groups()

    def totals(path):
        if path[-1] == end:
            return [0]
        onward = [(b, int(fare)) for a, b, fare in flights if a == path[-1] and b not in path]
        return [fare + rest for b, fare in onward for rest in totals([*path, b])]

    return min(totals([start]))


def schedule(text, _):
    jobs = {job: (int(h), rest) for job, h, rest in re.findall(r"Job (\w) takes (\d+)(.*)", text)}

    def end(job):
        hours, rest = jobs[job]
        return hours + max(map(end, re.findall("[A-Z]", rest)), default=0)

    return max(map(end, jobs))


def tally(text, _):
    animals = re.findall(r"(\d+) (?:goat|duck|frog|rabbit|snail|owl|bee|donkey)", text)
    return sum(map(int, animals))


def lock(text, n):
    clues = re.findall(r"(\d+): (\d) placed, (\d) misplaced", text)
    return only(
        int("".join(code))
        for code in permutations("123456789"[: n[2]], n[0])
        if all(
            sum(d == code[i] for i, d in enumerate(guess)) == int(placed)
            and sum(d in code and d != code[i] for i, d in enumerate(guess)) == int(misplaced)
            for guess, placed, misplaced in clues
        )
    )


def nights(_, n):
    return (calendar.timegm((*n[3:], 0, 0, 0)) - calendar.timegm((*n[:3], 0, 0, 0))) / 86_400


def lamps(_, n):
    lit = set()
    for step in n[2:]:
        lit ^= set(range(step, n[1] + 1, step))
    return len(lit)


def election(text, _):
    groups = re.findall(r"(\d+) voters: (.*)", text)
    ballots = [ranking.split(" > ") for size, ranking in groups for _ in range(int(size))]
    while True:
        votes = {name: [b[0] for b in ballots].count(name) for name in ballots[0]}
        loser = only(name for name in votes if votes[name] == min(votes.values()))
        if len(votes) == 2:
            return max(votes.values())
        ballots = [[name for name in ballot if name != loser] for ballot in ballots]


def trace_loop(text, _):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(re.search(r"(?s)```python(.*)```", text)[1], {})
    return int(printed.getvalue())


trace_lists = trace_loop
FAMILIES = [f.__name__ for module in (math_problems, puzzles, traces) for f in module.FAMILIES]


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_key_follows_from_the_prompt(family, level):
    case = CASES[f"{family.replace('_', '-')}-{level}"]
    text = case.prompt.rpartition("\n\nKeep any")[0]
    numbers = [int(digits) for digits in re.findall("[0-9]+", text)]
    assert globals()[family](text, numbers) == case.checks[0].value
