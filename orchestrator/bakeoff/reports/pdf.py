"""A document as a PDF. Typst gets it as JSON, so no text is ever read as markup."""

import json
import re
import unicodedata
from dataclasses import is_dataclass
from datetime import datetime
from functools import partial
from importlib.resources import files
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, tostring

from bakeoff.records.errors import OutsideError
from bakeoff.reports import svg
from bakeoff.reports.blocks import Bar, Document, Plots
from bakeoff.reports.elements import element

_SANS = ("Inter", "Noto Sans", "Segoe UI", "Helvetica Neue", "Liberation Sans", "DejaVu Sans")
_NO_GLYPH = re.compile(r'the text `"(.+?)"` could not be displayed')
_INVISIBLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffe\uffff]")


def render(document: Document, created: datetime) -> bytes:
    import typst

    fonts, made = typst.Fonts(), int(created.timestamp())
    template = files(__package__).joinpath("report.typ").read_bytes()
    families = _families(set(fonts.families()))
    inputs = {"fonts": json.dumps(families), "unprintable": ""}
    inputs["colours"] = json.dumps([svg.PART_COLOURS, svg.ENTRANT_COLOURS])
    inputs["document"] = json.dumps(_printable(document, families[0]))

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


def _printable(value: object, font: str) -> object:
    match value:
        case str():
            return _INVISIBLE.sub("", value.expandtabs(4))
        case list() | tuple():
            return [_printable(inner, font) for inner in value]
    if not is_dataclass(value):
        return value
    fields = {key: _printable(inner, font) for key, inner in vars(value).items()}
    fields["kind"] = type(value).__name__.lower()
    if isinstance(value, Bar):
        fields["svg"] = _image(svg.bar(value, x=1, width=398), 400, 13, font)
    elif isinstance(value, Plots):
        width, height = (720, 270) if len(value.plots) == 1 else (250, 170)
        box = {"x": 60, "y": 12, "width": width - 76, "height": height - 50}
        fields["plots"] = [
            {"title": plot.title, "svg": _image(svg.plot(plot, **box), width, height, font)}
            for plot in value.plots
        ]
    return fields


def _image(chart: Element, width: int, height: int, font: str) -> str:
    page = element("svg", chart, width=width, height=height, font_family=f"'{font}'")
    page.set("xmlns", "http://www.w3.org/2000/svg")
    return tostring(page, "unicode")


def _scripts(diagnostic: str) -> str:
    """The kinds of character that Typst found no font for."""
    kinds = set()
    for text in _NO_GLYPH.findall(diagnostic):
        name = unicodedata.name(text[0], "") if unicodedata.category(text[0])[0] in "LM" else ""
        script = re.split("[ -]", name)[0]
        kinds.add("symbols" if text[0] == "\\" or not script else script.title())
    return ", ".join(sorted(kinds)[:8]).replace("Cjk", "CJK")
