import pytest

from bakeoff.records import events as ev
from bakeoff.records.errors import NotFoundError
from bakeoff.work.answers.grid import answer_grid, case_detail, case_details, worst_answers
from tests.support.runs import Model, make_run

EVENTS = make_run(
    [
        Model("a", passes=lambda n: n != 1, mark=lambda n: n - 1, thinking=5),
        Model("b", passes=lambda n: n == 0, fails_at=3, reused=True),
    ],
    6,
    open_cases=2,
)


def test_the_grid_has_a_grade_or_the_reason_for_none_in_every_cell():
    grid = answer_grid(EVENTS)
    assert grid.entrants == ("a", "b")
    assert [row.cells[0].grade for row in grid.rows] == [100, 0, 100, 100, 50, 75]
    assert [(row.cells[1].grade, *row.cells[1].flags) for row in grid.rows[2:5]] == [
        (0, "reused"),
        (None, "failed"),
        (None, "not_asked"),
    ]
    assert [row.any_failed for row in grid.rows] == [False, True, True, True, False, False]
    assert [row.case_id for row in grid.rows if row.entrants_disagree] == ["case-3"]


def test_stars_against_a_check_are_a_disagreement_between_graders():
    row = answer_grid([*EVENTS, ev.Starred(entrant="a", case_id="case-2", stars=5)]).rows[1]
    assert row.graders_disagree
    assert (row.cells[0].grade, row.cells[0].stars) == (50, 5)


def test_cases_that_no_round_drew_are_left_out():
    events = [*EVENTS, ev.Round(entrants=("a", "b"), case_ids=("case-2",))]
    assert [row.case_id for row in answer_grid(events).rows] == ["case-2"]
    assert [case.case_id for case in case_details(events)] == ["case-2"]


def test_a_case_shows_how_it_is_graded_and_all_that_became_of_each_answer():
    case = case_detail(EVENTS, "case-4")
    a, b = case.answers
    assert case.grading == "Expects the number 60."
    assert a.thinking and "60" in a.text and a.check.passed
    assert (b.failure.kind, b.text, b.wait_s) == ("cut", "The crate", None)
    assert case_detail(EVENTS, "case-6").answers[0].judgement.marks.score == 75
    with pytest.raises(NotFoundError):
        case_detail(EVENTS, "case-7")


def test_the_worst_answers_take_turns_and_lead_with_what_others_got_right():
    worst = [(case.answers[0].entrant, case.case_id) for case in worst_answers(EVENTS)]
    assert worst == [("b", "case-3"), ("a", "case-2"), ("b", "case-2")]


def test_a_speed_only_run_has_no_answers():
    events = make_run(cases=0)
    assert (answer_grid(events).rows, worst_answers(events)) == ((), [])
