import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.suite import Case

EARNINGS = "She sells 9 eggs for $2 each. How much does she earn at the market each day?"
FURTHER = "Each day at the market she gets 9 * 2 = $18. Over a week, that is 18 * 7 = $126."
TEAMS = "Is it for billing, shipping or returns? Ticket: I paid twice."
TURNING = "At first sight the ticket looks like one for shipping. It belongs with billing."


@pytest.mark.parametrize(
    ("prompt", "key", "answer"),
    [
        (EARNINGS, 18, FURTHER),
        (TEAMS, "billing", TURNING),
        ("Are you open on Sunday?", "no", "We are closed at weekends."),
        ("Find the side.", r"\sqrt{2}", r"The side is $\sqrt{2}$. That makes the area $2$."),
    ],
)
def test_where_the_rules_cannot_tell_they_say_so(prompt, key, answer):
    result = grade_answer(Case(prompt=prompt, expected=key), answer)
    assert (result.passed, result.unsure) == (None, True)


@pytest.mark.parametrize(
    ("prompt", "key", "answer"),
    [
        (EARNINGS, 20, FURTHER),
        (EARNINGS, 18, f"{FURTHER}\nAnswer: 126"),
        (TEAMS, "returns", TURNING),
        ("Are you open on Sunday? Say yes or no.", "no", "We are closed at weekends."),
        ("Are you open on Sunday?", "no", "I don't know."),
    ],
)
def test_a_reply_that_is_wrong_on_every_reading_is_wrong(prompt, key, answer):
    assert grade_answer(Case(prompt=prompt, expected=key), answer).passed is False


def test_a_check_that_cannot_be_run_is_not_a_doubt_that_a_reader_could_settle():
    case = Case(prompt=EARNINGS, expected=18, checks=[{"type": "unsupported", "name": "x"}])
    result = grade_answer(case, FURTHER)
    assert (result.passed, result.unsure) == (None, False)
