"""Compares formulas with Math-Verify. A worker, since SymPy may never end and cannot be stopped."""

import re
from dataclasses import replace
from typing import Any

from bakeoff_judge.checks.running.worker import serve


def equivalent(key: str, formulas: list[str]) -> list[bool] | None:
    """Whether each formula means what the key does. None if the key cannot be read."""
    from math_verify import verify

    # Math-Verify takes a last letter for a unit, so that 2t would equal 2.
    has_variables = bool(re.search(r"[a-z]", re.sub(r"\\(?:text\w*|mbox) ?\{.*|\\\w+", "", key)))
    if not (wanted := _parsed(key, units=not has_variables or "\\text" in key)):
        return None
    # It compares a lone variable by its name, so that 2x - x would not be x.
    if getattr(wanted[0], "is_Symbol", False):
        wanted.append(_parsed(f"({key}) + 0", units=False)[0])
    return [
        verify(
            wanted,
            _parsed(formula, units=not has_variables or "\\text" in formula),
            float_rounding=max([6, *map(len, re.findall(r"\.(0\d+)", key))]),
            allow_set_relation_comp=True,
            timeout_seconds=None,
        )
        for formula in formulas
    ]


def _parsed(formula: str, units: bool) -> Any:
    from math_verify import LatexExtractionConfig, parse

    tidying = replace(LatexExtractionConfig().normalization_config, units=units)
    # Its own limit on time needs a signal, which Windows lacks.
    return parse(
        rf"\boxed{{{formula}}}",
        [LatexExtractionConfig(normalization_config=tidying)],
        fallback_mode="no_fallback",
        extraction_mode="first_match",
        parsing_timeout=None,
    )


if __name__ == "__main__":
    # The first comparison builds the parser's tables, which is no answer's time.
    equivalent(r"\frac{x}{2}", ["x/2"])
    serve(equivalent)
