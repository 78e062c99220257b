from concurrent.futures import ThreadPoolExecutor

import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.checks.kinds import math
from bakeoff_judge.suite import Case


def grade(key, answer, prompt="Work it out."):
    return grade_answer(Case(prompt=prompt, expected=key), answer)


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (r"2\sqrt{3}", r"So it is $\sqrt{12}$.", r"So it is $2\sqrt{3} + 1$."),
        (r"2\sqrt{3}", "The side is **2√3** long.", "It is not 2√3."),
        (r"2\sqrt{3}", "Answer: 2*sqrt(3) ≈ 3.46", "Answer: 3.46"),
        (r"\frac{\pi}{2}", "The angle is π/2.", "The angle is π/2 or π."),
        (r"\frac56", r"\boxed{\frac{\frac{10}{3}}{4}} as $4 > 3$", r"\boxed{1} or \boxed{\frac56}"),
        (r"\frac34", "Three of the four are red, so it is 0.75.", "I cannot tell if it is 3/4."),
        ("x^2 - 1", r"It factors as \((x+1)(x-1)\).", r"\boxed{y^2 - 1}"),
        ("x^10 + 1", "It is 1 + x¹⁰", "It is x + 1"),
        ("(1, -2)", r"\boxed{\left( 1, -\frac{4}{2} \right)}", r"\boxed{(-2, 1)}"),
        (r"[0, \infty)", r"\boxed{x \ge 0}", r"\boxed{(0, \infty)}"),
        (r"1 \pm \sqrt{2}", r"$\boxed{1 + \sqrt2}$ and $\boxed{1 - \sqrt2}$", r"\boxed{1+\sqrt2}"),
        (r"60^\circ", "The answer is 60 degrees.", r"\boxed{30^\circ}"),
        (r"\text{odd}", r"\boxed{\text{Odd}}", r"\boxed{dod}"),
        ("3t + 1", r"\boxed{1 + 3t}", r"\boxed{4}"),
        ("2t + t", r"\boxed{3t}", r"\boxed{3}"),
        (r"$.0000672$", "0.0000672", "0.0000671"),
        (r"\frac12", "There is a 1/2 chance.", r"\boxed{\frac12} Wait, the answer is 1."),
        ("e=mc^2", "It is e = c^2 m.", "It is e=mc^3."),
        ("1024", r"\boxed{2^{10}}", r"\boxed{1024x}"),
        ("4", r"\boxed{\sqrt{16}}", r"\boxed{\frac{4}{\pi}}"),
    ],
)
def test_a_formula_passes_in_any_form_that_means_the_same(key, right, wrong):
    assert grade(key, right).passed, grade(key, right).reason
    assert grade(key, wrong).passed is False


@pytest.mark.parametrize(
    "key",
    [
        "A-1042",
        "C++",
        "+44 20 7946",
        r"C:\temp\input",
        "B+",
        "1920x1080",
        "Ctrl+1",
        "1e-3",
        "10_000",
        "$4.99",
    ],
)
def test_a_code_or_a_price_is_no_formula(key):
    assert Case(prompt="Which?", expected=key).checks[0].type != "math"


def test_roots_may_come_in_any_order_but_a_sorted_list_may_not():
    assert grade("-1,5", "x = 5 or x = -1", "Find all roots.").passed
    assert grade("-1,5", "x = 5", "Find all roots.").passed is False
    assert grade("1, 5", "5, 1", "Sort the roots.").passed is False


def test_a_comparison_that_never_ends_is_ungraded_in_any_thread_and_harms_no_other(monkeypatch):
    monkeypatch.setattr(math, "MATH_SECONDS", 0.5)
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(grade, r"\sqrt2", r"\boxed{9^{9^{9^{9}}}}").result()
    assert result.passed is None
    assert "took over" in result.reason
    monkeypatch.undo()
    assert grade(r"\sqrt2", r"\boxed{2^{1/2}}").passed
