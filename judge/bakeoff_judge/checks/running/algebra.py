"""Compares formulas with Math-Verify. A worker, since SymPy may never end and cannot be stopped."""

from typing import Any

from bakeoff_judge.checks.running.worker import serve


def equivalent(key: str, formulas: list[str]) -> list[bool] | None:
    """Whether each formula means what the key does. None if the key cannot be read."""
    from math_verify import verify

    if not (wanted := _parsed(key)):
        return None
    return [verify(wanted, _parsed(formula), timeout_seconds=None) for formula in formulas]


def _parsed(formula: str) -> Any:
    from math_verify import LatexExtractionConfig, parse

    # Its own limit on time needs a signal, which Windows lacks.
    return parse(
        rf"\boxed{{{formula}}}",
        [LatexExtractionConfig()],
        fallback_mode="no_fallback",
        extraction_mode="first_match",
        parsing_timeout=None,
    )


if __name__ == "__main__":
    # The first comparison builds the parser's tables, which is no answer's time.
    equivalent(r"\frac{x}{2}", ["x/2"])
    serve(equivalent)
