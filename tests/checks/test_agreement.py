"""Holds the figures of docs/checks.md."""

import pytest

from benchmarks import check_agreement as sets


@pytest.mark.parametrize(
    ("read", "size", "explained"),
    [
        (sets.gsm8k, 400, set()),
        (sets.bbh, 210, set()),
        (sets.ifeval_prompts, 156, {"3456", "3572"}),
        (sets.ifeval_instructions, 231, {"1129", "3456", "3572"}),
        (sets.humaneval_gpt4, 80, set()),
        (sets.humaneval_references, 80, set()),
        (sets.math500_solutions, 250, set()),
        (sets.math500_qwen3, 250, set()),
        (sets.math500_keys_alone, 250, {"36 3, 5, 7", "456 -2,1"}),
        (sets.misgrades, 49, set()),
    ],
)
def test_the_checks_agree_with_published_labels(shared, read, size, explained):
    answers = list(read(shared / "data"))
    assert len(answers) == size
    assert sets.disagreements(answers).keys() == explained
