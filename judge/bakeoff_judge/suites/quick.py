"""The default suite. In each category the cases go from easy to hard."""

from collections.abc import Iterator

from bakeoff_judge.checks.spec import (
    ChoiceCheck,
    ContainsCheck,
    CountCheck,
    JsonCheck,
    LanguageCheck,
    LetterCaseCheck,
    NumberCheck,
)
from bakeoff_judge.suite import Case
from bakeoff_judge.suites.tasks import WORKED, Task, choice_task, code_task, named, number_task

REASONING = {
    "odd-one-out": Task(
        "Which of these is an animal: hammer, violin, rabbit or teapot? Answer with one word.",
        "Rabbit",
        [ChoiceCheck(value="rabbit", options=("hammer", "violin", "rabbit", "teapot"))],
    ),
    "race": choice_task(
        "Five people ran a race, with no ties. Omar finished before Lena. Priya finished after "
        "Lena but before Tom. Sofia finished before Omar. Who finished fourth?",
        "Priya",
        ("Omar", "Lena", "Priya", "Tom", "Sofia"),
    ),
    "lockers": choice_task(
        "A key is in exactly one of four lockers: red, blue, green or white. Each has a note.\n"
        "Note on red: The key is in the blue or the green locker.\n"
        "Note on blue: The key is in the red or the white locker.\n"
        "Note on green: The key is not in the white locker.\n"
        "Note on white: The key is in the red or the blue locker.\n"
        "Exactly two of the notes are true. Which locker holds the key?",
        "green",
        ("red", "blue", "green", "white"),
    ),
}

CODING = {
    "sum-even": code_task(
        "returns the sum of the even numbers in a list of integers.",
        """
def sum_even(numbers):
    return sum(n for n in numbers if n % 2 == 0)
""",
        """
assert sum_even([1, 2, 3, 4]) == 6
assert sum_even([]) == 0
assert sum_even([7, -2, 10, 5]) == 8
""",
    ),
    "squeeze": code_task(
        "replaces each run of two or more equal characters with that character followed by the "
        "length of the run, and leaves single characters alone: 'aaabcc' becomes 'a3bc2'.",
        """
def squeeze(text):
    result, start = "", 0
    for end in range(1, len(text) + 1):
        if end == len(text) or text[end] != text[start]:
            result += text[start] + (str(end - start) if end - start > 1 else "")
            start = end
    return result
""",
        """
assert squeeze("aaabcc") == "a3bc2"
assert squeeze("") == ""
assert squeeze("abab") == "abab"
assert squeeze("zzzzzzzzzzzzyzz") == "z12yz2"
""",
    ),
    "page-ranges": code_task(
        "turns a list of positive page numbers, in any order and possibly repeated, into a "
        "string of ascending pages joined by commas. Three or more consecutive pages are written "
        "as a range, but two are not: [8, 1, 2, 3, 7, 2] gives '1-3,7,8'. No pages give ''.",
        """
def page_ranges(pages):
    runs = []
    for page in sorted(set(pages)):
        if runs and runs[-1][-1] == page - 1:
            runs[-1].append(page)
        else:
            runs.append([page])
    parts = []
    for run in runs:
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else [str(page) for page in run]
    return ",".join(parts)
""",
        """
assert page_ranges([8, 1, 2, 3, 7, 2]) == "1-3,7,8"
assert page_ranges([]) == ""
assert page_ranges([5, 5]) == "5"
assert page_ranges([12, 9, 10, 11, 1, 2, 4]) == "1,2,4,9-12"
""",
    ),
}

INSTRUCTION_FOLLOWING = {
    "three-fruits": Task(
        "List exactly three fruits as a numbered list. One of them must be mango.",
        "1. Mango\n2. Apple\n3. Pear",
        [CountCheck(unit="numbered", min=3, max=3), ContainsCheck(value="mango")],
    ),
    "lighthouse": Task(
        "Describe a lighthouse in one sentence of 10 to 14 words. Write in lower case only, use "
        "no commas, do not use the word 'the', and include the word 'fog'. Reply with the "
        "sentence only.",
        "a tall white tower sweeps its beam through fog to guide ships.",
        [
            CountCheck(unit="words", min=10, max=14),
            CountCheck(unit="sentences", min=1, max=1),
            LetterCaseCheck(value="lower"),
            ContainsCheck(value=",", negate=True),
            ContainsCheck(value="the", whole_words=True, negate=True),
            ContainsCheck(value="fog", whole_words=True),
        ],
    ),
}

STRUCTURED_OUTPUT = {
    "person": Task(
        'Nadia is 34 years old and lives in Lisbon. Write a JSON object with the keys "name", '
        '"age" (a number) and "city". Reply with the JSON only.',
        '{"name": "Nadia", "age": 34, "city": "Lisbon"}',
        [JsonCheck(value={"name": "Nadia", "age": 34, "city": "Lisbon"}, alone=True)],
    ),
    "order": Task(
        "A customer writes: 'Order 5521: three pencils at 2 euros each, two folders at 5 euros "
        "each and one stapler at 9 euros. Sorry, make that four pencils, and drop the stapler.'"
        '\n\nWrite the final order as a JSON object with the keys "order" (a number), '
        '"quantities" (an object from each remaining item, named in the singular and in lower '
        'case, to its quantity) and "total" (the price in euros, a number). Reply with the JSON '
        "only.",
        '{"order": 5521, "quantities": {"pencil": 4, "folder": 2}, "total": 18}',
        [
            JsonCheck(
                value={"order": 5521, "quantities": {"pencil": 4, "folder": 2}, "total": 18},
                alone=True,
            )
        ],
    ),
}

MATH = {
    "eggs": number_task("A box holds 6 eggs. How many eggs are in 7 boxes?", 42, 512),
    "tank": number_task(
        "An empty tank holds 900 litres. One pipe adds 25 litres a minute while a leak drains 7 "
        "litres a minute. After 20 minutes the leak is sealed and a second pipe, which adds 11 "
        "litres a minute, is opened as well. How many minutes after the start is the tank full?",
        35,
    ),
}

MULTILINGUAL = {
    "spanish": Task(
        "¿Cuál es la capital de Italia? Responde en español, con una frase completa.",
        "La capital de Italia es la ciudad de Roma.",
        [
            ContainsCheck(value="Roma", whole_words=True),
            ContainsCheck(value=("es", "está", "llama"), mode="any", whole_words=True),
        ],
    ),
    "german": Task(
        "Jonas hat 50 Euro. Er kauft drei Hefte zu je 4 Euro und gibt danach die Hälfte des "
        "restlichen Geldes für ein Buch aus. Wie viel Euro hat er noch? Erkläre die Rechnung "
        "kurz auf Deutsch und schreibe am Ende „Antwort:“ und die Zahl.",
        "Die Hefte kosten zusammen 12 Euro, also bleiben 38 Euro. Die Hälfte davon gibt er für "
        "das Buch aus.\nAntwort: 19",
        [NumberCheck(value=19), LanguageCheck(value="de")],
        WORKED,
    ),
}

OPEN = {
    "seasons": Task(
        "Why does the Earth have seasons? Explain in at most three sentences.",
        "The Earth's axis is tilted by about 23.5 degrees, so each hemisphere leans towards the "
        "Sun for part of the year and away from it for the rest. Leaning towards it brings "
        "longer days and more direct sunlight, which makes summer. Distance is not the cause: "
        "the Earth is nearest the Sun in January, during the northern winter.",
    ),
    "index": Task(
        "In at most 70 words, explain what a database index is and name one cost of adding one.",
        "An index is an extra, sorted structure that lets a database find rows by a column's "
        "value without scanning the whole table, like the index of a book. For example, an index "
        "on email finds one user among millions in a few steps. The cost is slower writes, since "
        "each insert or update must also change the index, and more disk space.",
    ),
    "late-parcel": Task(
        "A customer's parcel is five days late and will arrive on Friday. Write a reply of at "
        "most 60 words that apologises, gives the new date and says that the shipping fee will "
        "be refunded.",
        "Hello, I am sorry that your parcel is five days late. It is on its way and will arrive "
        "on Friday. To make up for the wait, we will refund your shipping fee to your original "
        "payment method. If it has not reached you by Friday evening, reply here and I will look "
        "into it at once.",
    ),
    "summary": Task(
        "Summarise in one sentence: 'The town library will close for roof repairs from 3 March "
        "to 14 April. During that time, books can be returned at the post office, and no late "
        "fees will be charged. The children's reading hour moves to the school hall.'",
        "The library is closed for roof repairs from 3 March to 14 April, with returns at the "
        "post office, no late fees and the children's reading hour in the school hall.",
    ),
    "ice-cream": Task(
        "Towns that sell more ice cream also have more cases of sunburn. A friend concludes that "
        "ice cream causes sunburn. In at most three sentences, say what is wrong with that.",
        "Two things rising together does not show that one causes the other. Here sunny weather "
        "causes both: people buy more ice cream and also spend more time in the sun. Eating ice "
        "cream indoors, for example, burns nobody.",
    ),
    "false-premise": Task(
        "Why is the Sun a planet rather than a star? Answer in at most three sentences.",
        "The Sun is not a planet: it is a star. It makes its own light and heat by fusing "
        "hydrogen into helium in its core. Planets, such as the Earth, are far too small for "
        "fusion and orbit a star.",
    ),
}


def cases() -> Iterator[Case]:
    yield from named("reasoning", REASONING.items())
    yield from named("coding", CODING.items())
    yield from named("instruction_following", INSTRUCTION_FOLLOWING.items())
    yield from named("structured_output", STRUCTURED_OUTPUT.items())
    yield from named("math", MATH.items())
    yield from named("multilingual", MULTILINGUAL.items())
    yield from named("open", OPEN.items())
