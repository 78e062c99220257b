"""Generated math cases. Each family takes a level: 0 is easy and 2 is hard."""

import math
from itertools import pairwise

from bakeoff_judge.suites.dice import NAMES, Dice, series
from bakeoff_judge.suites.tasks import LONG, ROOM, Task, number_task


def arithmetic(dice: Dice, level: int) -> Task:
    a, b, c, d = dice.numbers(4, 12, 98)
    e, f = dice.numbers(2, 312, 987)
    text, key = [
        (f"{a} + {b}", a + b),
        (f"{a} * {b} - {e}", a * b - e),
        (f"{e} * {f} - ({a} + {b}) * ({c} - {d})", e * f - (a + b) * (c - d)),
    ][level]
    return number_task(f"What is {text}?", key, ROOM[level])


def change(dice: Dice, level: int) -> Task:
    goods = dice.sample(("mugs", "plates", "towels", "candles", "bowls", "spoons"), 1 + 2 * level)
    lines = [(dice.between(2, 4 + 4 * level), good, dice.between(3, 9)) for good in goods]
    cost = sum(count * price for count, _, price in lines)
    paid = (cost // 50 + 1) * 50
    bought = series(f"{count} {good} at ${price} each" for count, good, price in lines)
    question = (
        f"{dice.pick(NAMES)} buys {bought}, and pays ${paid}. How many dollars is the change?"
    )
    return number_task(question, paid - cost)


def percentages(dice: Dice, level: int) -> Task:
    start = dice.between(3, 19) * 400
    rise, fall = dice.sample((5, 10, 15, 20, 25, 30, 35), 2)
    end = start * (100 + rise) * (100 - fall) // 10_000
    steps = f"rose by {rise}%, and the next year it fell by {fall}%"
    question, key = [
        (f"What is {rise}% of {start}?", start * rise // 100),
        (f"A town's population was {start}. One year it {steps}. What is it now?", end),
        (f"One year a town's population {steps}, to {end}. What was it at the start?", start),
    ][level]
    return number_task(question, key, ROOM[level])


def equations(dice: Dice, level: int) -> Task:
    unknowns = "xyz"[: level + 1]
    values = dice.numbers(level + 1, 11, 29)
    lines = []
    for row in range(level + 1):
        # A dominant diagonal makes the solution unique.
        factors = [dice.between(7, 9) if n == row else dice.between(2, 3) for n in range(level + 1)]
        left = " + ".join(f"{f}{name}" for f, name in zip(factors, unknowns, strict=True))
        lines.append(f"{left} = {sum(f * v for f, v in zip(factors, values, strict=True))}")
    return number_task("\n".join([*lines, "What is x?"]), values[0], ROOM[level])


def beacons(dice: Dice, level: int) -> Task:
    periods = dice.sample((6, 8, 9, 10, 14, 15, 21, 22, 35)[: 4 + 3 * level], 2 + level)
    question = (
        f"Some beacons flash once every {series(periods)} seconds respectively. They have just "
        "flashed together. After how many seconds do they next all flash together?"
    )
    return number_task(question, math.lcm(*periods), ROOM[level])


def remainders(dice: Dice, level: int) -> Task:
    divisors = ((3, 7), (5, 7, 9), (7, 9, 11, 13))[level]
    key = dice.between(math.prod(divisors) // 2, math.prod(divisors) - 2)
    facts = series(f"remainder {key % d} when divided by {d}" for d in divisors)
    question = f"What is the smallest positive integer that leaves {facts}?"
    return number_task(question, key, ROOM[level])


def multiples(dice: Dice, level: int) -> Task:
    limit = dice.between(40, 90) * (1 + 6 * level) + level
    divisors = sorted(dice.sample((4, 6, 9, 10, 15), level + 1))
    key = sum(any(n % d == 0 for d in divisors) for n in range(1, limit + 1))
    question = (
        f"How many integers from 1 to {limit}, inclusive, are divisible by "
        f"{'at least one of ' * bool(level)}{series(divisors)}?"
    )
    return number_task(question, key, ROOM[level])


def committees(dice: Dice, level: int) -> Task:
    nurses, doctors = dice.numbers(2, 5, 9)
    size = 2 + level + (level == 2)
    key = sum(math.comb(doctors, n) * math.comb(nurses, size - n) for n in range(level, size + 1))
    rule = ("", " with at least 1 doctor", " with at least 2 doctors")[level]
    question = (
        f"A clinic has {nurses} nurses and {doctors} doctors. How many different teams of {size} "
        f"people{rule} can be chosen from them?"
    )
    return number_task(question, key, ROOM[level])


def powers(dice: Dice, level: int) -> Task:
    base = dice.pick((3, 7, 13, 17))
    exponent = dice.between(*((3, 4), (50, 99), (1200, 2900))[level])
    divisor = (11, 19, 1000)[level]
    question = f"What is the remainder when {base}^{exponent} is divided by {divisor}?"
    return number_task(question, pow(base, exponent, divisor), ROOM[level])


def seats(dice: Dice, level: int) -> Task:
    first, step, rows = dice.between(11, 24), dice.between(2, 5), dice.between(6, 9) + 14 * level
    counts = [first + step * row for row in range(rows)]
    question, key = [
        ("How many seats are in the last row?", counts[-1]),
        ("How many seats are there in all?", sum(counts)),
        (
            "The rows are numbered from 1, and each row whose number is a multiple of 3 is "
            "closed. How many seats are in the open rows?",
            sum(counts) - sum(counts[2::3]),
        ),
    ][level]
    return number_task(
        f"A hall has {rows} rows. The first has {first} seats, and each row has {step} more than "
        f"the one before. {question}",
        key,
        ROOM[level],
    )


def area(dice: Dice, level: int) -> Task:
    # Even coordinates keep the area whole, and one corner in each quadrant keeps it uncrossed.
    sizes = [2 * n for n in dice.numbers(8, 1, 9)]
    if level == 0:
        question = (
            f"A rectangle is {sizes[0]} m long and {sizes[1]} m wide. What is its area in m²?"
        )
        return number_task(question, sizes[0] * sizes[1])
    signs = ((1, 1), (-1, 1), (-1, -1), (1, -1))[: 2 + level]
    corners = [(x * sizes.pop(), y * sizes.pop()) for x, y in signs]
    twice = sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in pairwise([*corners, corners[0]]))
    question = f"A polygon has the corners {series(corners)}, in that order. What is its area?"
    return number_task(question, abs(twice) // 2, LONG)


def cyclists(dice: Dice, level: int) -> Task:
    slow, fast = sorted(6 * n for n in dice.numbers(2, 2, 5))
    minutes, delay = 10 * dice.between(7, 16), 10 * dice.between(2, 5)
    question = [
        f"A cyclist rides {slow * minutes // 60} km at {slow} km/h. How many minutes does it take?",
        f"Two cyclists start at the same time, {(slow + fast) * minutes // 60} km apart, and ride "
        f"towards each other at {slow} km/h and {fast} km/h. After how many minutes do they meet?",
        f"Two cyclists are {(slow * minutes + fast * (minutes - delay - 10)) // 60} km apart and "
        f"ride towards each other. The first rides at {slow} km/h without stopping. The second "
        f"starts {delay} minutes later, rides at {fast} km/h, and makes one stop of 10 minutes "
        "before they meet. How many minutes after the first one's start do they meet?",
    ][level]
    return number_task(question, minutes, ROOM[level])


def routes(dice: Dice, level: int) -> Task:
    width, height = 3 + 2 * level, 2 + 2 * level
    closed = list(
        zip(dice.numbers(level, 1, width - 1), dice.numbers(level, 1, height - 1), strict=True)
    )
    ways = {(0, -1): 1}
    for x in range(width + 1):
        for y in range(height + 1):
            ways[x, y] = (
                0 if (x, y) in closed else ways.get((x - 1, y), 0) + ways.get((x, y - 1), 0)
            )
    rule = f" It may not visit {series(closed, 'or')}." if closed else ""
    question = (
        f"A robot goes from (0, 0) to {(width, height)}. Each move adds 1 to either x or y.{rule} "
        "How many different routes can it take?"
    )
    return number_task(question, ways[width, height], ROOM[level])


FAMILIES = (
    arithmetic,
    change,
    percentages,
    equations,
    beacons,
    remainders,
    multiples,
    committees,
    powers,
    seats,
    area,
    cyclists,
    routes,
)
