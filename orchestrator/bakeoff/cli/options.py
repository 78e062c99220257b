"""Options that several commands take, and how their values are read."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from bakeoff.records.errors import InputError
from bakeoff_judge.importers.reading import ColumnChoice

RunName = Annotated[str, typer.Argument(metavar="RUN", help="An id, its start, or 'last'.")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Download without asking.")]
Runtime = Annotated[
    Literal["auto", "docker", "process"] | None,
    typer.Option(help="Where each model runs.", show_default="auto"),
]
Endpoint = Annotated[
    str | None,
    typer.Option(metavar="URL", help="A running server: Ollama, or an OpenAI-compatible one."),
]


def _column(metavar: str, help: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, rich_help_panel="Your file")


Template = Annotated[str | None, _column("TEXT", "Makes prompts from {{column}} placeholders.")]
PromptColumn = Annotated[str | None, _column("COLUMN", "The column with the prompt.")]
ExpectedColumn = Annotated[str | None, _column("COLUMN", "The column with the right answer.")]
IdColumn = Annotated[str | None, _column("COLUMN", "The column that names each case.")]
Fields = Annotated[
    str | None, _column("A,B", "Columns that the reply must give as JSON.", "--fields")
]
Grader = Annotated[
    str | None, _column("FILE.py:FUNCTION", "Your own function, in place of the checks.")
]
WeightsText = Annotated[
    str | None,
    typer.Option(metavar="TPS,TTFT,QUALITY", help="Shares of the Score.", show_default="35,15,50"),
]
JudgeModel = Annotated[
    str | None,
    typer.Option("--judge", metavar="MODEL", show_default="qwen2.5:7b", rich_help_panel="Judge"),
]
JudgeEndpoint = Annotated[
    str | None, typer.Option(metavar="URL", help="The judge's server.", rich_help_panel="Judge")
]
JudgePrompt = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Replaces the rubric.", rich_help_panel="Judge")
]
JudgeAll = Annotated[
    bool, typer.Option("--judge-all", help="Also mark checked cases.", rich_help_panel="Judge")
]

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600}
_BYTES = {"mb": 10**6, "gb": 10**9, "mib": 2**20, "gib": 2**30, "m": 10**6, "g": 10**9}


def seconds_in(text: str) -> float:
    return _quantity(text, _SECONDS, "a time such as 90s, 10m or 1.5h")


def bytes_in(text: str) -> int:
    return round(_quantity(text, _BYTES, "a size such as 800MB, 8GB or 12GiB"))


def weights_in(text: str) -> dict[str, str]:
    shares = text.split(",")
    if len(shares) != 3:
        raise InputError("Give three weights, for TPS, TTFT and Quality: --weights 20,10,70.")
    return dict(zip(("tps", "ttft", "quality"), shares, strict=True))


def _quantity(text: str, units: Mapping[str, float], example: str) -> float:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([a-z]+)", text.strip().lower())
    if not found or found[2] not in units:
        raise InputError(f"'{text}' is not {example}.")
    return float(found[1]) * units[found[2]]


def columns_in(*texts: str | None) -> ColumnChoice:
    """From --template, --prompt-column, --expected-column, --id-column and --fields, in order."""
    return ColumnChoice.model_validate(dict(zip(ColumnChoice.model_fields, texts, strict=True)))
