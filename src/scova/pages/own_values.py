"""What does a page hold for each of the owner's fields?"""

from collections.abc import Sequence

from turbohtml import Document, Element

from scova.pages.content.selecting import selected


def own_values(document: Document, fields: Sequence[str]) -> dict[str, list[str]]:
    """By name. `fields` are lines of `NAME=SELECTOR`, and several may share a name."""
    values: dict[str, list[str]] = {}
    for line in fields:
        name, _, selector = line.partition("=")
        values.setdefault(name, []).extend(map(_value, selected(document, selector)))
    return values


def _value(element: Element) -> str:
    return (element.attr("content") or "") if element.tag == "meta" else element.text
