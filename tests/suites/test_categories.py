import pytest

from bakeoff_judge.categories import narrowed
from bakeoff_judge.errors import InputError
from bakeoff_judge.suite import Suite
from bakeoff_judge.suites.catalog import built_in_suite, is_built_in


def test_a_category_of_a_built_in_suite_is_a_public_suite_with_its_own_hash():
    whole = built_in_suite("standard").hash
    part = built_in_suite("standard:Coding")
    assert (part.name, len(part.cases), part.built_in) == ("standard:coding", 36, True)
    assert part.hash != whole
    assert built_in_suite("standard:math, coding").name == "standard:coding,math"


def test_an_unknown_category_is_refused_and_its_name_is_not_public():
    with pytest.raises(InputError, match="no category 'secret'; choose from reasoning, coding"):
        built_in_suite("standard:secret")
    assert [is_built_in(f"standard:{name}") for name in ("math", "secret")] == [True, False]


def test_a_later_turn_brings_the_turns_before_it():
    cases = [
        {"id": "a", "prompt": "Hi", "category": "chat"},
        {"id": "b", "prompt": "Bye", "category": "chat"},
        {"id": "c", "prompt": "2 + 2?", "category": "math", "follows": "a"},
    ]
    assert [case.id for case in narrowed(Suite(name="s", cases=cases), "math").cases] == ["a", "c"]
