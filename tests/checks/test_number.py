import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.suite import Case

PROMPT = "A shop has 16 eggs, gives a 2-year warranty and opens for 7 days. What is the result?"

READINGS = [
    ("18", 18),
    ("The answer is **18**.", 18),
    (r"So $\boxed{12}$ is it, after 3 tries.", 12),
    (r"\[ \boxed{\dfrac{3}{4}} \]", 0.75),
    (r"It is $-\frac{3}{4}$.", -0.75),
    (r"\boxed{1{,}200\text{ eggs}}", 1200),
    (r"\boxed{x = 5}", 5),
    ("That makes 1,200 eggs.", 1200),
    ("It costs $1,234,567.50.", 1234567.5),
    ("It is 1 200 000.", 1200000),
    ("It falls to −5 °C.", -5),
    ("The balance is -$40.", -40),
    ("The area is 24 m².", 24),
    ("The area is 24 cm^2", 24),
    (r"It falls at 9.8 \text{m/s}^{2}", 9.8),
    ("There are 35 kg of CO2.", 35),
    ("It is 1.5 × 10³.", 1500),
    ("It is 2.5e-3", 0.0025),
    ("About 1.5 million.", 1500000),
    ("It takes 2½ hours.", 2.5),
    ("It takes 1 1/2 hours.", 1.5),
    ("It is 3/4, or 0.75.", 0.75),
    ("That is 25%.", 25),
    ("That is 25%.", 0.25),
    ("It is ２４.", 24),
    ("18.00", 18),
    ("There are twenty-one eggs left.", 21),
    ("Two hundred and five.", 205),
    ("Three.", 3),
    ("x = 12\n\nCheck: 12 * 3 = 36", 12),
    ("So she has 9 eggs.\n\nTo verify, 9 + 4 + 3 = 16.", 9),
    ("The answer is 9. Check: 9 + 4 + 3 = 16.", 9),
    ("She has 9 eggs (16 - 3 - 4 = 9, of 20).", 9),
    ("She has 9 eggs.\n**Note:** 12 make a dozen.", 9),
    ("The answer is 3 + 4 = 7.", 7),
    ("The answer is 12, as 12 * 3 = 36.", 12),
    ("The answer is 5. Wait, that is wrong. The answer is 6.", 6),
    ("The answer is 8, not 9.", 8),
    ("It is not 9 but 8.", 8),
    ("The tempting answer is 10, but it is wrong. The ball costs 5 cents.", 5),
    ("Answer: First she eats 3 eggs.\nThen 16 - 3 = 13 are left.\nSo she earns $26.", 26),
    ("**Final answer:**\n\n$$42$$", 42),
    ("42\n\nHere 6 * 8 = 48 and we take away 6.", 42),
    ("She earns $18. Here's why:\n16 - 7 leaves 9 eggs at $2.", 18),
    ("She earns $18 in 7 days.", 18),
    ("In 7 days, she earns $18 from 16 eggs.", 18),
    ("She earns $18, which is 4 more than before.", 18),
    ("She earns 18 because 9 eggs sell for 3 each.", 18),
    ("1. Eat 3.\n2. Sell 9.\n3. In total she earns 18.\n4. Done.", 18),
    ("The 2-year warranty and the extra year come to 3 years.", 3),
    ("You have a 2-year warranty. With the extension, it lasts 3 years.", 3),
    ("You have 30 days to return it. Refunds take 5 days.", 30),
    ("You have 30 days from 2024-03-05, until 17:30.", 30),
    ("<think>It is 5.</think>It is 6.", 6),
    ("It is 5, I guess.</think>\n6", 6),
    ('{"steps": 3, "answer": 42}', 42),
    ('{"answer": 42, "confidence": 0.9}', 42),
    ("It is 5 degrees below zero.", -5),
    ("x = 12. Substituting back gives 36, as required.", 12),
    ("y = 3. Substituting back gives x = 12.", 12),
    ("About 1.5 million live there as of 2023.", 1500000),
    ("There are no eggs left.", 0),
    ("The answer is 4. " * 20, 4),
    ("Das kostet 3,5 Euro.", 3.5),
    ("Die Antwort lautet 1.234,56 €.", 1234.56),
    ("Der Gewinn beträgt 70.000 Dollar.", 70000),
    ("Es sind einundzwanzig Eier.", 21),
    ("Es bleiben 9 Eier.\nProbe: 9 + 7 = 16", 9),
    ("Sie kosten 12 Euro, also bleiben 38 Euro. Er gibt die Hälfte aus. Er hat noch 19 Euro.", 19),
    ("9 x 2 = 18\nLet me know if you have 1 more question!", 18),
    ("She makes $18 a day, selling 9 eggs.", 18),
    ("She has **9** eggs left. She makes 9 × 2 = 18 dollars.", 18),
    ("$18 = 9 × $2", 18),
    ("**18**\n\n- 16 eggs\n- 9 sold", 18),
    ("She makes $16.\nLet me check: 9 * 2 = 18. I was wrong, so she makes $18.", 18),
    ("She makes $18. Indeed, 18 / 2 + 7 = 16", 18),
    ("### Final Answer\n18\n\nThe 9 eggs sell well.", 18),
    ("The result is a two-year warranty, extendable up to one year.\n- A part (6 months)", 2),
    ("The answer is 867 modulo 1000.", 867),
    ("She sells 9 eggs. She earns 18 dollars.", 18),
    ("La respuesta es 2,5 litros.", 2.5),
    ("Por lo tanto, gana 1.200 euros en 7 días.", 1200),
    ("Son treinta y dos.", 32),
    ("16-7=9なので、答えは18ドルです。", 18),
    ("利益は7万ドルです。", 70000),
    ("利益は1万2000円です。", 12000),
    ("她7天一共赚了18美元。", 18),
    ("一共有9×6=54本书，借走10本后，还剩44本。", 44),
    ("Es sind 12 Euro, also bleiben 38 Euro. Er gibt die Hälfte aus. Das Ergebnis ist 19.", 19),
    ("答案是十八。", 18),
    ("答案：－3", -3),
    ("一共有一百二十五个。", 125),
]


@pytest.mark.parametrize(("answer", "value"), READINGS)
def test_the_number_that_a_person_would_read_passes_and_no_other(answer, value):
    result = grade_answer(Case(prompt=PROMPT, expected=value), answer)
    assert result.passed, result.reason
    for other in {2, 3, 4, 7, 9, 16, 36, -value, value * 1000} - {value}:
        assert grade_answer(Case(prompt=PROMPT, expected=other), answer).passed is False


@pytest.mark.parametrize(
    "answer",
    [
        "It is 18 or 19.",
        "The answer is 17 or 18.",
        "It takes 18-20 days.",
        "It is not 18.",
        "It is 180.",
        r"\boxed{18\sqrt{3}}",
        "It is 1.18.",
        "Is it 18?",
        "I don't have access to that policy. Many shops allow 18 days.",
        "<think>The answer is 18.",
        "egg 18 shop " * 40,
        "18 " * 40,
        "15, 16, 17, 18",
        "Step 18: think again.",
    ],
)
def test_a_reply_that_only_holds_the_number_fails(answer):
    assert grade_answer(Case(prompt=PROMPT, expected=18), answer).passed is False


@pytest.mark.parametrize(
    ("expected", "answer", "passed"),
    [
        ("30 days", "We have a 30-day return window.", True),
        ("30 days", "30 months", False),
        ("30 days", "One month.", False),
        ("2 years", "24 months.", True),
        ("2 years", "Returns take 30 days. The warranty lasts 2 years. We open at 9.", True),
        ("5 kg", "It weighs 5000 grams.", True),
        ("5 kg", "It weighs 5 lb.", False),
        ("20°C", "It is 20°F.", False),
        ("20%", "You get $20 off.", False),
        ("$350", "It is $3 and 50 cents.", False),
        ("$0.05", "It costs 5 cents.", True),
        ("90 minutes", "1 hour and 30 minutes", True),
        ("30 minutes", "1 hour and 30 minutes", False),
        ("1/3", "About 0.33", True),
        ("1/3", "About 0.3", False),
        (0.333, "1/3", True),
        (10**20 + 1, "100000000000000000000", False),
        (0.1 + 0.2, "0.3", True),
    ],
)
def test_units_and_precision_count(expected, answer, passed):
    assert grade_answer(Case(prompt=PROMPT, expected=expected), answer).passed is passed


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("It's $4.99. Orders over $50 ship free.", "$4.99"),
        ("Shipping on a $20 order costs $4.99 and takes 3-5 days.", "$4.99"),
        ("Shipping is free, since your order is over $50.", "$0"),
        ("Shipping is not free.", None),
    ],
)
def test_an_answer_is_told_from_the_other_figures_of_a_policy(answer, right):
    prompt = "Shipping is $4.99, or free over $50. Mine is a $20 order. How much is shipping?"
    keys = ("$0", "$4.99", "$20", "$50", "$5")
    passing = [k for k in keys if grade_answer(Case(prompt=prompt, expected=k), answer).passed]
    assert passing == ([right] if right else [])


def test_of_two_contrasted_figures_the_one_asked_about_is_the_answer():
    case = Case(prompt="Which port does HTTPS use?", expected=443)
    assert grade_answer(case, "HTTPS uses 443, while HTTP uses 80.").passed
    assert grade_answer(case, "HTTP uses 80, while HTTPS uses 443.").passed


def test_a_year_is_told_from_the_day_and_from_a_duration():
    case = Case(prompt="Which year did the war end?", expected=1945)
    assert grade_answer(case, "It ended on September 2, 1945, after 6 years.").passed


def test_the_unknown_that_was_asked_for_is_the_answer():
    case = Case(prompt="x + y = 39 and y - x = 3. What is x?", expected=18)
    assert grade_answer(case, "x = 18, y = 21").passed
    assert not grade_answer(case, "x = 21, y = 18").passed


def test_a_number_in_another_unit_than_the_one_asked_for_fails():
    case = Case(prompt="How long is the warranty, in years?", expected=2)
    assert grade_answer(case, "2 years, or 24 months.").passed
    assert not grade_answer(case, "Return it within 2 months.").passed
    assert not grade_answer(case, "24 months.").passed


def test_a_plan_that_only_repeats_the_question_is_no_answer():
    answer = "To find the result for 16 eggs, we need to think."
    assert not grade_answer(Case(prompt=PROMPT, expected=16), answer).passed


def test_a_failure_says_what_was_expected_and_what_was_found():
    result = grade_answer(Case(prompt=PROMPT, expected=2), "It lasts 3 years.")
    assert result.reason == "expected the number 2, found 3 in 'It lasts 3 years.'"


ROOMS = "We meet in room 9, not in room 15. Which room do we meet in? Give only the number."


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        (ROOMS, False),
        (ROOMS.replace("not in", "never"), False),
        (ROOMS.replace("15", "16") + " 9", True),
        ("We meet in room 9, not in room 15. Which room do we meet in?", False),
        (f"{ROOMS}\n\n9", True),
        ("Which room do we meet in? We meet in room 9, not in room 15.", True),
    ],
)
def test_the_prompt_repeated_is_no_answer_but_may_come_before_one(reply, passed):
    assert grade_answer(Case(prompt=ROOMS, expected=9), reply).passed is passed
