"""A document as a PDF. Typst gets it as JSON, so no text is ever read as markup."""

import json
import re
import unicodedata
from dataclasses import asdict
from datetime import datetime
from functools import partial
from importlib.resources import files
from tempfile import TemporaryDirectory

from bakeoff.records.errors import OutsideError
from bakeoff.reports.blocks import Document

_SANS = ("Inter", "Noto Sans", "Segoe UI", "Helvetica Neue", "Liberation Sans", "DejaVu Sans")
_NO_GLYPH = re.compile(r'the text `"(.+?)"` could not be displayed')
_INVISIBLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffe\uffff]")


def render(document: Document, created: datetime) -> bytes:
    import typst

    fonts, made = typst.Fonts(), int(created.timestamp())
    template = files(__package__).joinpath("report.typ").read_bytes()
    data = _printable(asdict(document))
    inputs = {"fonts": json.dumps(_families(set(fonts.families()))), "unprintable": ""}
    inputs["document"] = json.dumps(data)

    with TemporaryDirectory() as nothing:
        typeset = partial(typst.compile, template, root=nothing, font_paths=fonts, timestamp=made)
        try:
            # PDF/A refuses a character that no font has, where plain PDF prints a box in silence.
            pdf = typeset(sys_inputs=inputs, pdf_standards=["a-2b"])
        except typst.TypstError as refusal:
            inputs["unprintable"] = _scripts(refusal.diagnostic)
            try:
                pdf = typeset(sys_inputs=inputs)
            except typst.TypstError as error:
                message = f"The PDF could not be made ({error.message}); export Markdown instead."
                raise OutsideError(message) from None
    assert isinstance(pdf, bytes)
    return pdf


def _families(installed: set[str]) -> list[str]:
    """Typst looks through all other fonts for what these lack, but may pick an odd one."""
    first = next((name for name in _SANS if name in installed), "Libertinus Serif")
    return [
        first,
        *(name for name in ("Noto Sans Arabic", "Noto Sans Hebrew") if name in installed),
    ]


def _printable(value: object) -> object:
    match value:
        case str():
            return _INVISIBLE.sub("", value.expandtabs(4))
        case dict():
            return {key: _printable(inner) for key, inner in value.items()}
        case list() | tuple():
            return [_printable(inner) for inner in value]
    return value


def _scripts(diagnostic: str) -> str:
    """The kinds of character that Typst found no font for."""
    kinds = set()
    for text in _NO_GLYPH.findall(diagnostic):
        name = unicodedata.name(text[0], "") if unicodedata.category(text[0])[0] in "LM" else ""
        script = re.split("[ -]", name)[0]
        kinds.add("symbols" if text[0] == "\\" or not script else script.title())
    return ", ".join(sorted(kinds)[:8]).replace("Cjk", "CJK")
