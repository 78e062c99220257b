"""HTML, SVG and XML as trees, so that whatever a text holds, it stays text."""

import re
from xml.etree.ElementTree import Element

# XML cannot hold these, even escaped.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def element(tag: str, *children: Element | str | None, **attributes: object) -> Element:
    """`class_` is `class`, and `aria_label` is `aria-label`. None is left out."""
    made = Element(tag)
    for name, value in attributes.items():
        if value is not None:
            made.set(name.strip("_").replace("_", "-"), _FORBIDDEN.sub("\ufffd", str(value)))
    for child in children:
        if isinstance(child, Element):
            made.append(child)
        elif child and len(made):
            made[-1].tail = (made[-1].tail or "") + _FORBIDDEN.sub("\ufffd", child)
        elif child:
            made.text = (made.text or "") + _FORBIDDEN.sub("\ufffd", child)
    return made
