"""Generated structured-output cases. The key is the data that the prompt was written from."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from bakeoff_judge.checks.spec import CsvCheck, JsonCheck, RegexCheck
from bakeoff_judge.suites.dice import CITIES, NAMES, THINGS, Dice
from bakeoff_judge.suites.tasks import WORKED, Task


class Person(NamedTuple):
    name: str
    age: int
    city: str


def people(dice: Dice, count: int) -> tuple[list[Person], str]:
    cities = dice.sample(CITIES, 3)
    pairs = zip(dice.sample(NAMES, count), dice.numbers(count, 19, 78), strict=True)
    found = [Person(name, age, dice.pick(cities)) for name, age in pairs]
    forms = ("{0} is {1} and lives in {2}.", "{0}, of {2}, is {1}.", "In {2} lives {0}, aged {1}.")
    return found, " ".join(dice.pick(forms).format(*person) for person in found)


def json_task(prompt: str, value: Any) -> Task:
    checks = [JsonCheck(value=value, alone=True)]
    return Task(f"{prompt} Reply with the JSON only.", json.dumps(value), checks, WORKED)


def csv_task(prompt: str, header: tuple[str, ...], rows: Sequence[Sequence[object]]) -> Task:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return Task(
        f"{prompt} The header row is: {','.join(header)}\nReply with the CSV only.",
        text.getvalue().strip(),
        [CsvCheck(header=header, value=tuple(tuple(map(str, row)) for row in rows))],
        WORKED,
    )


def records(dice: Dice, level: int) -> Task:
    found, text = people(dice, (1, 3, 7)[level])
    keys = 'the keys "name", "age" (a number) and "city"'
    if level == 0:
        return json_task(f"{text}\nWrite a JSON object with {keys}.", found[0]._asdict())
    return json_task(
        f"{text}\nWrite a JSON array of the people, youngest first, as objects with {keys}.",
        [person._asdict() for person in sorted(found, key=lambda person: person.age)],
    )


def filtering(dice: Dice, level: int) -> Task:
    numbers = dice.numbers((5, 10, 20)[level], 2, 99)
    middle = sorted(numbers)[len(numbers) // 2]
    rule, kept = (
        (f"below {middle}", [n for n in numbers if n < middle]),
        ("even", [n for n in numbers if n % 2 == 0]),
        (
            f"either odd or above {middle}, but not both",
            [n for n in numbers if (n % 2 == 1) != (n > middle)],
        ),
    )[level]
    return json_task(
        f"Numbers: {', '.join(map(str, numbers))}\nWrite a JSON array of those that are {rule}, "
        "in the order given.",
        kept,
    )


def grouping(dice: Dice, level: int) -> Task:
    found, text = people(dice, (3, 6, 10)[level])
    groups = {p.city: [other for other in found if other.city == p.city] for p in found}
    what, value = (
        ("the number of these people who live there", {c: len(g) for c, g in groups.items()}),
        (
            "an array of the names of those who live there, in alphabetical order",
            {city: sorted(p.name for p in group) for city, group in groups.items()},
        ),
        (
            'an object with "count" (how many live there) and "oldest" (the name of the oldest)',
            {
                city: {"count": len(group), "oldest": max(group, key=lambda p: p.age).name}
                for city, group in groups.items()
            },
        ),
    )[level]
    return json_task(f"{text}\nWrite a JSON object that maps each city to {what}.", value)


def types(dice: Dice, level: int) -> Task:
    thing, stock, code = dice.pick(THINGS), dice.between(3, 60), f"00{dice.between(100, 999)}"
    fields: list[tuple[str, str, str, Any]] = [
        (f"The item is the {thing}.", "item", "one lower-case word", thing),
        ("It is not on sale.", "on_sale", "a boolean", False),
        (f"Its code is {code}.", "code", "a string", code),
        ("Nobody has weighed it.", "weight", "a number, or null if unknown", None),
        (f"We had {stock + 12} and sold a dozen.", "in_stock", "a number", stock),
        ("It has no tags.", "tags", "an array", []),
        ("It costs 250 cents.", "dollars", "a number", 2.5),
    ][: (2, 4, 7)[level]]
    keys = ", ".join(f'"{key}" ({kind})' for _, key, kind, _ in fields)
    return json_task(
        f"{' '.join(fact for fact, *_ in fields)}\nWrite a JSON object with the keys {keys}.",
        {key: value for _, key, _, value in fields},
    )


def editing(dice: Dice, level: int) -> Task:
    port, new_port = dice.numbers(2, 3000, 3999)
    a, b, c = dice.sample(NAMES, 3)
    config: dict[str, Any] = {"debug": False, "port": port}
    if level:
        config |= {"users": [a, b], "cache": {"size": dice.between(8, 64), "shared": True}}
    before = json.dumps(config)
    changes = [f'Set "port" to {new_port}.']
    config["port"] = new_port
    if level:
        changes += [f'Add "{c}" at the start of "users".', 'Remove the key "debug".']
        config["users"].insert(0, c)
        del config["debug"]
    if level == 2:
        changes += [
            'Double "size".',
            'Move "shared" to the top level and negate it.',
            'Remove the last user from "users" and store that name in "cache" under "owner".',
        ]
        config["cache"]["size"] *= 2
        config["shared"] = not config["cache"].pop("shared")
        config["cache"]["owner"] = config["users"].pop()
    return json_task(f"{before}\nChange this JSON, in order. {' '.join(changes)}", config)


def nesting(dice: Dice, level: int) -> Task:
    paths = ("db.port", "db.pool", "web.tls.days", "web.port", "db.retry.max.wait", "web.tls.bits")
    flat = {path: dice.between(2, 900) for path in dice.shuffled(paths[: 2 + 2 * level])}
    nested: dict[str, Any] = {}
    for path, number in flat.items():
        *parents, leaf = path.split(".")
        node = nested
        for parent in parents:
            node = node.setdefault(parent, {})
        node[leaf] = number
    if level == 1:
        prompt = "Flatten this into one JSON object whose keys are the paths, joined by dots."
        return json_task(f"{json.dumps(nested)}\n{prompt}", flat)
    prompt = "Turn this into nested JSON objects, with one level for each dotted part of a key."
    return json_task(f"{json.dumps(flat)}\n{prompt}", nested)


def schema(dice: Dice, level: int) -> Task:
    low, count = dice.between(110, 400), dice.between(3, 5)
    fields: list[tuple[str, dict[str, Any], Any]] = [
        ("title", {"type": "string"}, "Night Ferry"),
        ("pages", {"type": "integer", "minimum": low, "maximum": low + 20}, low),
        ("cover", {"enum": ["HB", "PB"]}, "PB"),
        (
            "tags",
            {"type": "array", "items": {"type": "string"}, "minItems": count, "uniqueItems": True},
            list(THINGS[:count]),
        ),
        ("shelf", {"type": "string", "pattern": "^[P-T]{3}-[0-4]{2}[a-c]$"}, "PQR-04b"),
        ("copies", {"type": "integer", "multipleOf": 17, "minimum": 200, "maximum": 230}, 204),
    ]
    fields = fields[: 2 + 2 * level]
    rules = {
        "type": "object",
        "properties": {name: rule for name, rule, _ in fields},
        "required": [name for name, _, _ in fields],
        "additionalProperties": False,
    }
    return Task(
        f"{json.dumps(rules)}\nInvent a book, and describe it in a JSON object that is valid "
        "under this JSON Schema. Reply with the JSON only.",
        json.dumps({name: example for name, _, example in fields}),
        [JsonCheck(json_schema=rules, alone=True)],
        WORKED,
    )


def calls(dice: Dice, level: int) -> Task:
    city, name, minutes = dice.pick(CITIES), dice.pick(NAMES), dice.between(2, 9)
    wishes = [
        (f"Get the weather in {city}.", "weather", {"city": city}),
        (f"Set a timer for {minutes} and a half minutes.", "timer", {"seconds": minutes * 60 + 30}),
        (f"Phone {name}, with no video.", "call", {"contact": name, "video": False}),
    ][: level + 1]
    retraction = " Actually, forget the weather, and make the call first." * (level == 2)
    made = [{"tool": tool, "arguments": arguments} for _, tool, arguments in wishes]
    return json_task(
        "Tools: weather(city: string), timer(seconds: integer), call(contact: string, video: "
        f"boolean)\nUser: {' '.join(wish for wish, _, _ in wishes)}{retraction}\nWrite the calls "
        'to make, in order, as a JSON array of objects with the keys "tool" and "arguments" (an '
        "object).",
        made[:0:-1] if retraction else made,
    )


def escaping(dice: Dice, level: int) -> Task:
    name = dice.pick(NAMES)
    lines = [f'{name} said "stop"', rf"C:\new\{name.lower()}", r'print("a\tb", "\\")'][: level + 1]
    return json_task(
        "Write a JSON array with one string for each line between the markers, with every "
        "character kept.\nBEGIN\n" + "\n".join(lines) + "\nEND\n",
        lines,
    )


def table(dice: Dice, level: int) -> Task:
    found, text = people(dice, (2, 4, 6)[level])
    if level == 2:
        return csv_task(
            f"{text}\nWrite CSV with one row for each person, oldest first. The first column has "
            "the name, a comma, a space and the city, all in one cell.",
            ("who", "age"),
            [(f"{p.name}, {p.city}", p.age) for p in sorted(found, key=lambda p: -p.age)],
        )
    order = ("in the order given", "in alphabetical order of name")[level]
    prompt = f"{text}\nWrite CSV with one row for each person, {order}."
    return csv_task(prompt, Person._fields, sorted(found) if level else found)


def totals(dice: Dice, level: int) -> Task:
    things = sorted(dice.sample(THINGS, 2 + level))
    moves = dice.shuffled((thing, dice.between(2, 30)) for thing in things * (1, 2, 4)[level])
    log = "\n".join(f"sold item={thing} units={units}" for thing, units in moves)
    return csv_task(
        f"{log}\nWrite CSV with one row for each item, in alphabetical order, giving the total "
        "units sold.",
        ("item", "units"),
        [(thing, sum(units for sold, units in moves if sold == thing)) for thing in things],
    )


def markup(dice: Dice, level: int) -> Task:
    found, text = people(dice, (1, 3, 5)[level])
    order = "in the order given"
    if level == 2:
        found, order = sorted(found, key=lambda person: person.age), "youngest first"
    tags = [
        "<people>",
        *(t for p in found for t in (f'<person age="{p.age}">', p.name, "</person>")),
        "</people>",
    ]
    return Task(
        f"{text}\nWrite XML with a root element people that holds one element person for each "
        f"person, {order}. Each has the attribute age and no other, and holds only the name as "
        "text. Reply with the XML only.",
        "".join(tags),
        [RegexCheck(value=r"\s*".join(tag.replace('"', "[\"']") for tag in tags))],
        WORKED,
    )


FAMILIES = (
    records,
    filtering,
    grouping,
    types,
    editing,
    nesting,
    schema,
    calls,
    escaping,
    table,
    totals,
    markup,
)
