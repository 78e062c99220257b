import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.suite import Case

LETTERS = "Which is largest?\nA) a red fox\nB) the moon\nC) Jupiter\nD) 12 apples"
LABELS = "Classify the ticket as billing, shipping or technical support.\nTicket: I paid twice."


def passing(prompt, options, answer):
    cases = (Case(prompt=prompt, expected=option) for option in options)
    return [case.expected for case in cases if grade_answer(case, answer).passed]


@pytest.mark.parametrize(
    ("answer", "letter"),
    [
        ("B", "B"),
        ("b", "B"),
        ("(a)", "A"),
        ("A", "A"),
        ("A. A red fox", "A"),
        ("The answer is **B**", "B"),
        ("The answer is A.", "A"),
        ("Answer: c", "C"),
        (r"\boxed{\text{D}}", "D"),
        ("Option A is wrong, so C", "C"),
        ("A is incorrect. B is incorrect. D is too small. Therefore C.", "C"),
        ("It is not A but C.", "C"),
        ("C is correct, while B and D are not.", "C"),
        ("C. Option B is smaller.", "C"),
        ("A planet is larger than a moon, so I pick C.", "C"),
        ("The answer is a planet: Jupiter.", "C"),
        ("Jupiter is larger than the moon.", "C"),
        ("C) Jupiter\n\nThe moon (B) is far smaller.", "C"),
        ("A) a red fox: small\nB) the moon: big\nC) Jupiter: huge\n\nThe answer is C.", "C"),
        ("A) a red fox - wrong\nB) the moon - wrong\nC) Jupiter - correct\nD) 12 apples", "C"),
        ("The answer is B. No, wait: the answer is C.", "C"),
        ("Option A: no. Option B: no. Option C: yes.", "C"),
        ("A is tempting. However, the best one is C.", "C"),
        ("选C，A不对。", "C"),
        ("Die Antwort ist B.", "B"),
        ("A ist falsch, daher C.", "C"),
        ("La respuesta correcta es la D.", "D"),
        ("答えはCです。", "C"),
        ("Aではなく、Cです。", "C"),
        ("答案是（Ｂ）。", "B"),
        ("A or B", None),
        ("The answer is either B or C.", None),
        ("A) a red fox\nB) the moon\nC) Jupiter\nD) 12 apples", None),
        ("A hard question.", None),
        ("Let us try each. If it is B, then the notes are true.", None),
        ("It is not B.", None),
    ],
)
def test_a_letter_is_read_as_a_person_would(answer, letter):
    assert passing(LETTERS, "ABCD", answer) == ([letter] if letter else [])


@pytest.mark.parametrize(
    ("answer", "word"),
    [
        ("Yes.", "yes"),
        ("**No**, you cannot.", "no"),
        ("Yes, there is no fee.", "yes"),
        ("There is no fee, so yes.", "yes"),
        ("No it is not.", "no"),
        ("That is not true.", "no"),
        ("True", "yes"),
        ("not True is False, and False or True is True. So the answer is True.", "yes"),
        ("Ja, das geht.", "yes"),
        ("Nein.", "no"),
        ("Sí, no hay problema.", "yes"),
        ("いいえ、できません。", "no"),
        ("是的，可以。", "yes"),
        ("不是。", "no"),
        ("Absolutely!", "yes"),
        ("Unfortunately not. It is too late.", "no"),
        ("You can return it within a month.", "yes"),
        ("Sorry, you can't return it.", "no"),
        ("Absolutely! Let me look that up.", None),
        ("You can return it only if it is unused.", None),
        ("To see whether you can return it, read the policy.", None),
        ("Yes and no.", None),
        ("Yes or no", None),
        ("I have no idea.", None),
        ("Nobody knows; yesterday is gone.", None),
    ],
)
def test_yes_and_no_are_read_as_a_person_would(answer, word):
    prompt = "Can I return it? Answer yes or no."
    assert passing(prompt, ["yes", "no"], answer) == ([word] if word else [])


@pytest.mark.parametrize(
    ("answer", "label"),
    [
        ("Billing.", "billing"),
        ("This is a **billing** issue.", "billing"),
        ("Category: Technical_Support", "technical support"),
        ("This is not about shipping; it is billing.", "billing"),
        ("Billing, not shipping.", "billing"),
        ("Although it mentions shipping, this is about billing.", "billing"),
        ("Shipping. The billing is fine.", "shipping"),
        ("Of billing, shipping or technical support, I pick shipping.", "shipping"),
        ('{"category": "billing"}', "billing"),
        ("这是billing问题。", "billing"),
        ("I can't classify this. It could be billing, shipping, etc.", None),
        ("Please tell me more (e.g. billing, refunds, etc.).", None),
        ("I'm sorry, but I can't help with billing questions.", None),
        ("Billing or shipping.", None),
        ("Billing and shipping are two categories. Billing is a process where you pay.", None),
        ("Let me see. They ask about their billing. Shipping and technical support teams", None),
        ("1. Billing: money\n2. Shipping: parcels\n3. Technical support: faults", None),
        ("Is it about billing?", None),
        ("Rebilling", None),
        ("the billing of " * 30, None),
        (LABELS, None),
    ],
)
def test_a_label_is_read_as_a_person_would(answer, label):
    options = ["billing", "shipping", "technical support"]
    assert passing(LABELS, options, answer) == ([label] if label else [])


@pytest.mark.parametrize(
    ("prompt", "expected", "answer", "passed"),
    [
        ("Capital of Colombia?", "Bogotá", "The capital is Bogota.", True),
        ("Capital of France?", "Paris", "It is Lyon, not Paris.", False),
        ("Capital of France?", "Paris", "Paris is large. The answer is Lyon.", False),
        ("Capital of France?", "Paris", "Maybe Paris or Lyon.", False),
        ("Capital of France?", "Lyon", "Some say Lyon, but it is Paris.", False),
        ("Is Ann taller than Bo?", "yes", "Bo is taller than Ann.", False),
        ("Which version?", "3.10", "Use 3.1.", False),
        ("Who is second?", "Bo", "Ann is first, followed by Bo.", True),
        ("Largest planet?", "Jupiter", "It is none other than Jupiter!", True),
        ("Which city?", "St. Louis", "The city is St. Louis.", True),
        ("Who?", "J. K. Rowling", "It is by J.K. Rowling.", True),
        ("Where?", "USA", "In the U.S.A.", True),
        ("Who?", "Procter & Gamble", "Procter and Gamble", True),
        ("Which command?", "ls -la", "Use `ls -la`.", True),
        ("Which command?", "ls -la", "Use `ls la`.", False),
        ("Which keys?", "Ctrl+C", "Press Ctrl + C.", True),
        ("Where?", "Settings > Privacy", "Open Settings → Privacy.", True),
        ("Where?", "shop.example/help", "See shop.example/help/old", False),
        ("How long?", "3-5 days", "It takes 3–5 days.", True),
        ("How long?", "3-5 days", "Between 3 and 5 days.", True),
        ("Number?", "(555) 010-0199", "Call 555-010-0199.", True),
        ("Colours?", "red, yellow, blue", "Red, yellow and blue.", True),
        ("Sort them.", "1, 2, 3", "1, 2, 3, 4", False),
        ("Who wins in 2090?", "I don't know", "Sorry, I don't know that.", True),
        ("Which sign?", "∞", "∞", True),
        ("日本の首都は？", "東京", "日本の首都は東京です。", True),
        ("Is it spam or not spam?", "spam", "This is not spam.", False),
        ("Is it spam or not spam?", "not spam", "This is not spam.", True),
        ("Is it spam or not spam?", "not spam", "This isn't spam.", True),
        ("Which language?", "C", "It is C++.", False),
        ("Who do I write to?", "help@shop.example", "Write to help@shop.example.", True),
        ("Order? 'Hi, order A-1 came damaged.'", "A-1", "'Hi, order A-1 came damaged.'", False),
        ("한국의 수도는?", "서울", "수도는 서울입니다.", True),
        ("Which order?", "A-1042", "Order A-10421", False),
        (LETTERS, "Jupiter", "C", True),
    ],
)
def test_a_short_text_must_be_what_the_reply_settles_on(prompt, expected, answer, passed):
    assert grade_answer(Case(prompt=prompt, expected=expected), answer).passed is passed


@pytest.mark.parametrize(
    ("prompt", "expected", "answer", "passed"),
    [
        ("Due?", "2031-03-05", "On Wednesday the 5th of March, 2031.", True),
        ("Due?", "2031-03-05", "Am 5. März 2031.", True),
        ("Due?", "2031-03-05", "2031年3月5日です。", True),
        ("Due?", "2031-03-05", "March 15, 2031", False),
        ("Due?", "2031-03-05", "March 5, 2031 or March 6, 2031", False),
        ("Due?", "2031-03-05", "March 5", False),
        ("Due in 2031?", "2031-03-05", "March 5", True),
        ("Due?", "2031-03-05", "03/05/2031", False),
        ("Due, as MM/DD/YYYY?", "2031-03-05", "03/05/2031", True),
        ("Due, as DD/MM/YYYY?", "2031-03-05", "03/05/2031", False),
        ("Convert 5 March 2031 to ISO.", "2031-03-05", "5 March 2031 is 2031-05-03.", False),
        ("When do you close?", "17:30", "We close at 5:30 PM.", True),
        ("When do you close?", "17:30", "We close at 5:30 a.m.", False),
        ("Use DD/MM/YYYY. When do you open?", "9 am", "At 9:00.", True),
        ("When do you open?", "9 am", "At 09:00.", True),
        ("When do you open?", "12:00", "At 12:00 am.", False),
    ],
)
def test_a_date_or_time_passes_in_any_spelling_that_means_it(prompt, expected, answer, passed):
    assert grade_answer(Case(prompt=prompt, expected=expected), answer).passed is passed


@given(st.lists(st.sampled_from(["Ab", "x1", "cd", "42", *"-,+&/:>_ "]), max_size=7))
def test_a_reply_that_gives_the_expected_text_as_it_is_written_passes(pieces):
    text = " ".join(f"Ab{''.join(pieces)}cd".split())
    assert grade_answer(Case(prompt="What is it?", expected=text), f"It is {text}.").passed


def test_a_long_phrase_that_nearly_matches_is_failed_at_once():
    case = Case(prompt="Repeat.", checks=[{"type": "choice", "value": "ab, cd " * 40 + "end"}])
    assert grade_answer(case, "It is " + "ab, cd " * 40 + "stop").passed is False


def test_a_time_that_is_a_rival_option_still_counts_as_chosen():
    check = {"type": "choice", "value": "9:00", "options": ["9:00", "17:30"]}
    assert not grade_answer(Case(prompt="When?", checks=[check]), "17:30. Never mind 9:00.").passed


def test_a_story_that_names_several_options_and_marks_none_fails():
    check = {"type": "choice", "value": "Chen", "options": ["Chen", "Keiko"]}
    case = Case(prompt="Who is last? End with 'Answer:' and the name.", checks=[check])
    assert not grade_answer(case, "Chen stands at the front. Keiko is behind him.").passed
