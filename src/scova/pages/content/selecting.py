"""Which elements does one of the owner's CSS selectors match? Checking a selector here loads no NumPy."""

from collections.abc import Sequence

import turbohtml

from scova.errors import UsageError


def selected(document: turbohtml.Document, selector: str) -> list[turbohtml.Element]:
    try:
        return document.select(selector)
    except ValueError as error:
        raise UsageError(f"{selector!r} is not a CSS selector: {error}") from None


def check_selectors(selectors: Sequence[str]) -> None:
    for selector in selectors:
        selected(turbohtml.parse(""), selector)
