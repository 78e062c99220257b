"""Generated cases that ask what a short program prints."""

from bakeoff_judge.suites.dice import Dice
from bakeoff_judge.suites.tasks import ROOM, Task, number_task


def trace(program: str, key: int, level: int) -> Task:
    question = f"What does this Python program print?\n\n```python\n{program}\n```"
    return number_task(question, key, ROOM[level])


def trace_loop(dice: Dice, level: int) -> Task:
    start, stop = dice.between(11, 40), (4, 8, 14)[level]
    step = ("x + i", "x + i if i % 3 else x * 2", "x // 2 + i if x % 2 == 0 else 3 * x - i")[level]
    x = start
    for i in range(1, stop):
        x = (x + i, x + i if i % 3 else x * 2, x // 2 + i if x % 2 == 0 else 3 * x - i)[level]
    return trace(f"x = {start}\nfor i in range(1, {stop}):\n    x = {step}\nprint(x)", x, level)


def trace_lists(dice: Dice, level: int) -> Task:
    a = dice.numbers(6, 2, 30)
    program, key = (
        ("print(a[1] + a[-1])", a[1] + a[-1]),
        (
            "b = a\nc = a[:]\nb.append(a[0])\nc.pop()\nprint(sum(a) - sum(c))",
            a[0] + a[-1],
        ),
        (
            "rows = [a[:2]] * 2 + [a[::-2]]\nrows[0][1] += a[3]\nrows[1] = rows[1] + [a[2]]\n"
            "rows[0] += [a[4]]\nprint(sum(sum(row) for row in rows))",
            2 * (a[0] + a[1] + a[3]) + a[2] + a[4] + sum(a[::-2]),
        ),
    )[level]
    return trace(f"a = {a}\n{program}", key, level)


FAMILIES = (trace_loop, trace_lists)
