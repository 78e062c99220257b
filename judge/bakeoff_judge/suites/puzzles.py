"""Generated reasoning cases. Clues are added or redrawn until exactly one solution is left."""

import datetime
from collections import Counter
from itertools import combinations, pairwise, permutations, product

from bakeoff_judge.suites.dice import CITIES, NAMES, THINGS, Dice, series
from bakeoff_judge.suites.tasks import LONG, ROOM, Task, choice_task, number_task

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def queue(dice: Dice, level: int) -> Task:
    order = dice.sample(NAMES, (3, 5, 6)[level])
    possible = list(permutations(order))
    clues = []
    for (i, a), (j, b) in dice.shuffled(combinations(enumerate(order), 2)):
        apart = level == 2 and j - i > 1 and dice.between(0, 2)
        if apart:
            between = "1 person stands" if j - i == 2 else f"{j - i - 1} people stand"
            clue = f"Exactly {between} between {series(sorted((a, b)))}."
            left = [p for p in possible if abs(p.index(a) - p.index(b)) == j - i]
        else:
            clue = f"{a} is somewhere ahead of {b}."
            left = [p for p in possible if p.index(a) < p.index(b)]
        if len(left) < len(possible):
            possible = left
            clues.append(clue)
    if len(possible) > 1:
        return queue(dice, level)
    place = dice.between(1, len(order) - 1)
    question = (
        f"{series(sorted(order))} stand in a queue. {' '.join(clues)} "
        f"Who is in place {place + 1}, if the front is place 1?"
    )
    return choice_task(question, order[place], sorted(order), ROOM[level])


def liars(dice: Dice, level: int) -> Task:
    people = sorted(dice.sample(NAMES, (3, 4, 6)[level]))
    worlds = list(product((True, False), repeat=len(people)))
    lines = []
    for speaker, name in enumerate(people):
        a, b = dice.sample((n for n in range(len(people)) if n != speaker), 2)
        pair = f"{people[a]} and {people[b]}"
        claim, true_for = dice.pick(
            [
                (f"{people[a]} is a liar", [(False, False), (False, True)]),
                (f"{pair} are both honest", [(True, True)]),
                (f"Exactly one of {pair} is honest", [(True, False), (False, True)]),
                (f"{pair} are both liars", [(False, False)]),
            ]
        )
        worlds = [w for w in worlds if w[speaker] == ((w[a], w[b]) in true_for)]
        lines.append(f'{name} says: "{claim}."')
    if len(worlds) != 1 or not any(worlds[0]):
        return liars(dice, level)
    points = [2**n for n in range(len(people))]
    holdings = series(f"{name} has {n}" for name, n in zip(people, points, strict=True))
    question = (
        "Each of these people is either honest and always tells the truth, or a liar and always "
        "lies.\n" + "\n".join(lines) + f"\nThey have coins: {holdings}. How many coins do the "
        "honest people have in total?"
    )
    key = sum(n for n, honest in zip(points, worlds[0], strict=True) if honest)
    return number_task(question, key, LONG)


def swaps(dice: Dice, level: int) -> Task:
    people = dice.sample(NAMES, 3 + 2 * level)
    holds = dict(zip(people, dice.shuffled(THINGS), strict=False))
    start = series(f"{name} has the {thing}" for name, thing in holds.items())
    pairs = dice.sample(combinations(people, 2), (1, 5, 14)[level])
    for a, b in pairs:
        holds[a], holds[b] = holds[b], holds[a]
    asked = pairs[-1][0]
    question = (
        f"{start}. Then these pairs swap what they have, in this order: "
        f"{'; '.join(map(series, pairs))}. What does {asked} have at the end?"
    )
    return choice_task(question, holds[asked], sorted(holds.values()), ROOM[level])


def weekday(dice: Dice, level: int) -> Task:
    today, back = dice.between(0, 6), dice.between(30, 90)
    ahead = dice.between(*((2, 3), (100, 400), (1000, 4000))[level])
    known = f"Today is {WEEKDAYS[today]}"
    if level == 2:
        known = (
            f"The day before yesterday was {back} days after a {WEEKDAYS[(today - 2 - back) % 7]}"
        )
    question = f"{known}. What day of the week will it be {ahead} days from today?"
    return choice_task(question, WEEKDAYS[(today + ahead) % 7], WEEKDAYS, ROOM[level])


def walk(dice: Dice, level: int) -> Task:
    x, y, dx, dy = 0, 0, 0, 1
    moves = []
    for _ in range((2, 5, 11)[level]):
        turn, steps = dice.pick(("left", "right", "around")), dice.between(2, 9)
        dx, dy = {"left": (-dy, dx), "right": (dy, -dx), "around": (-dx, -dy)}[turn]
        x, y = x + dx * steps, y + dy * steps
        moves.append(f"Turn {turn} and walk {steps} blocks.")
    question = (
        f"You stand at a crossing in a square grid of streets, facing north. {' '.join(moves)} "
        "How many blocks long is the shortest walk along the streets back to your start?"
    )
    return number_task(question, abs(x) + abs(y), ROOM[level])


def syllogism(dice: Dice, level: int) -> Task:
    kinds = dice.shuffled(
        a + b for a in ("bl", "dr", "sn", "v", "z") for b in ("oup", "imb", "ulk", "ef")
    )
    colours = dice.shuffled(("red", "blue", "green", "yellow"))
    length = (1, 3, 5)[level]
    facts = []
    for index, colour in enumerate(colours):
        chain = kinds[index * length : (index + 1) * length]
        facts += [f"Every {a} is a {b}." for a, b in pairwise(chain)]
        facts.append(f"Every {chain[-1]} is {colour}.")
    question = f"{' '.join(dice.shuffled(facts))} Pip is a {kinds[0]}. What colour is Pip?"
    return choice_task(question, colours[0], sorted(colours), ROOM[level])


def fares(dice: Dice, level: int) -> Task:
    towns = dice.sample(CITIES, (3, 6, 9)[level])
    prices = {
        (a, b): dice.between(3, 19) * (j - i)
        for (i, a), (j, b) in combinations(enumerate(towns), 2)
        if j - i <= 2
    }
    cheapest = {towns[0]: 0}
    for _ in towns:
        for pair, price in prices.items():
            for a, b in (pair, pair[::-1]):
                if a in cheapest:
                    cheapest[b] = min(cheapest.get(b, 10_000), cheapest[a] + price)
    table = "\n".join(f"{a} - {b}: {price}" for (a, b), price in dice.shuffled(prices.items()))
    question = (
        f"These are all the flights, with their fares, which are the same both ways.\n{table}\n"
        f"What is the lowest total fare from {towns[0]} to {towns[-1]}?"
    )
    return number_task(question, cheapest[towns[-1]], ROOM[level])


def schedule(dice: Dice, level: int) -> Task:
    ends: dict[str, int] = {}
    lines = []
    for job in dice.sample("JKLMNPQRSTUV", (3, 6, 11)[level]):
        hours = dice.between(2, 9)
        after = sorted(dice.sample(list(ends)[-4:], dice.between(1, 2))) if len(ends) > 1 else []
        ends[job] = hours + max((ends[other] for other in after), default=0)
        wait = f" and must wait for {series(after)} to finish" if after else ""
        lines.append(f"Job {job} takes {hours} hours{wait}.")
    question = "\n".join(sorted(lines)) + (
        "\nAny number of jobs can run at once. What is the least number of hours to finish all?"
    )
    return number_task(question, max(ends.values()), ROOM[level])


def tally(dice: Dice, level: int) -> Task:
    animals = ("goats", "ducks", "frogs", "rabbits", "snails", "owls", "bees", "donkeys")
    others = ("chairs", "onions", "flutes", "lamps", "carrots", "shovels", "boots", "plums")
    size = (2, 4, 8)[level]
    counts = {
        name: dice.between(2, 5 + 12 * level)
        for name in dice.shuffled(dice.sample(animals, size) + dice.sample(others, size - 1))
    }
    question = (
        f"I have {series(f'{count} {name}' for name, count in counts.items())}. "
        "How many animals, of any kind, do I have in total?"
    )
    return number_task(question, sum(n for name, n in counts.items() if name in animals))


def lock(dice: Dice, level: int) -> Task:
    length, top = ((2, 4), (3, 5), (4, 6))[level]
    codes = list(permutations(range(1, top + 1), length))
    secret = dice.pick(codes)

    def score(guess: tuple[int, ...], code: tuple[int, ...]) -> tuple[int, int]:
        placed = sum(a == b for a, b in zip(guess, code, strict=True))
        return placed, len(set(guess) & set(code)) - placed

    lines = []
    for guess in dice.shuffled(code for code in codes if code != secret):
        placed, misplaced = result = score(guess, secret)
        left = [code for code in codes if score(guess, code) == result]
        if len(left) < len(codes):
            codes = left
            lines.append(f"{''.join(map(str, guess))}: {placed} placed, {misplaced} misplaced")
    question = (
        f"A lock's code has {length} different digits, each from 1 to {top}. For each guess below, "
        "'placed' counts its digits that are in the code in the same position, and 'misplaced' "
        "those that are in the code in another position.\n"
        + "\n".join(lines)
        + "\nWhat is the code, with no spaces?"
    )
    return number_task(question, int("".join(map(str, secret))), LONG)


def nights(dice: Dice, level: int) -> Task:
    arrival = datetime.date(2031, (3, 5, 10)[level], dice.between(2, 12))
    key = dice.between(*((5, 15), (50, 110), (500, 900))[level])
    question = (
        f"A guest arrives on {arrival} and leaves on {arrival + datetime.timedelta(key)} (both "
        "written as year-month-day). How many nights is the stay?"
    )
    return number_task(question, key, ROOM[level])


def lamps(dice: Dice, level: int) -> Task:
    count = (6, 12, 30)[level]
    steps = dice.numbers(2 + level, 2, 4 + level)
    key = sum(sum(lamp % step == 0 for step in steps) % 2 for lamp in range(1, count + 1))
    presses = ", then of ".join(f"each lamp whose number is a multiple of {n}" for n in steps)
    question = (
        f"Lamps numbered 1 to {count} are all off. Pressing a lamp's switch turns it on if it is "
        f"off, and off if it is on. You press the switch of {presses}. How many lamps are on?"
    )
    return number_task(question, key, ROOM[level])


def election(dice: Dice, level: int) -> Task:
    running = sorted(dice.sample(NAMES, 3 + level))
    rankings = dice.sample(permutations(running), 4 + 2 * level)
    ballots = list(zip(dice.numbers(len(rankings), 3, 29), rankings, strict=True))
    left = list(running)
    while len(left) > 1:
        votes = Counter(dict.fromkeys(left, 0))
        for count, ranking in ballots:
            votes[next(name for name in ranking if name in left)] += count
        *_, (_, next_fewest), (loser, fewest) = votes.most_common()
        if fewest == next_fewest:
            return election(dice, level)
        left.remove(loser)
    table = "\n".join(f"{count} voters: {' > '.join(ranking)}" for count, ranking in ballots)
    question = (
        f"Voters ranked the candidates, best first.\n{table}\nIn each round, every voter votes for "
        "their best remaining candidate, and the candidate with the fewest votes is removed. How "
        "many votes does the winner get in the round with two candidates?"
    )
    return number_task(question, votes[left[0]], LONG)


FAMILIES = (
    queue,
    liars,
    swaps,
    weekday,
    walk,
    syllogism,
    fares,
    schedule,
    tally,
    lock,
    nights,
    lamps,
    election,
)
