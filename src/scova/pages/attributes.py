"""Which attributes does a stored start tag have?

A start tag is stored as `name attribute="value" ...`, with single spaces between. A value has `&`, `"`, `<`, `>`,
the no-break space and the carriage return as character references, so every `"` opens or closes a value.
"""

import html
import re
from dataclasses import dataclass

import numpy as np

from scova.columns.strings import Strings
from scova.columns.types import Ints, Mask

_QUOTE, _EQUALS, _SPACE = b'"= '
_ATTRIBUTE = re.compile(r' (.[^ =]*)="([^"]*)"', re.DOTALL)
_REFERENCES = str.maketrans({"&": "&amp;", '"': "&quot;", "<": "&lt;", ">": "&gt;", "\xa0": "&nbsp;", "\r": "&#13;"})


def attributes_of(opening: str) -> dict[str, str]:
    pairs = _ATTRIBUTE.findall(opening)
    return {name: unescape(value) for name, value in pairs} if "&" in opening else dict(pairs)


def escape(value: str) -> str:
    """A value as it is stored."""
    return value.translate(_REFERENCES)


def unescape(stored: str) -> str:
    return html.unescape(stored)


@dataclass(frozen=True, eq=False, repr=False)
class AttributeValues:
    """One attribute in a table of start tags: the tags that have it, ascending, and where its stored values lie."""

    owner: Ints
    start: Ints
    end: Ints


class AttributeTable:
    """Every attribute of a table of start tags. Making it reads all their bytes; each look-up is then cheap."""

    def __init__(self, openings: Strings) -> None:
        self._openings = openings
        quotes = np.flatnonzero(openings.data == _QUOTE)
        self._opens, self._closes = quotes[::2], quotes[1::2]
        self._last_letters = openings.data.take(self._opens - 2)

    def named(self, name: str) -> AttributeValues:
        wanted, data = f" {name}".encode(errors="replace"), self._openings.data
        rows = np.flatnonzero(self._last_letters == wanted[-1])
        for back, byte in enumerate(wanted[-2::-1], 3):
            if len(rows):
                rows = rows[data.take(self._opens.take(rows) - back, mode="clip") == byte]
        starts = self._opens[rows] + 1
        return AttributeValues(self._openings.offsets.searchsorted(starts, "right") - 1, starts, self._closes[rows])

    def having(self, name: str) -> Mask:
        """Per start tag: does it have this attribute?"""
        found = np.zeros(len(self._openings), np.bool_)
        found[self.named(name).owner] = True
        return found

    def column(self, name: str) -> Strings:
        """Per start tag: the stored value, empty where there is none."""
        values = self.named(name)
        starts, ends = np.zeros((2, len(self._openings)), np.int64)
        starts[values.owner], ends[values.owner] = values.start, values.end
        return Strings.from_spans(self._openings.data, starts, ends)


def with_paired_quotes(openings: Strings) -> Strings:
    """Turn the quotes that sloppy markup leaves in names, as in `<a href="x"">`, into apostrophes."""
    data = openings.data
    quotes = np.flatnonzero(data == _QUOTE)
    opens_value = (data.take(quotes - 1) == _EQUALS) & (data.take(quotes - 2) != _SPACE)
    if opens_value[::2].all() and len(quotes) % 2 == 0:
        return openings
    owners = openings.offsets.searchsorted(quotes, "right") - 1
    should_open = (np.arange(len(quotes)) - owners.searchsorted(owners)) % 2 == 0
    is_sloppy = np.bincount(owners) % 2 == 1
    is_sloppy[owners[should_open & ~opens_value]] = True
    texts = openings.tolist()
    for number in np.flatnonzero(is_sloppy).tolist():
        texts[number] = _pair_quotes(texts[number])
    return Strings.of(texts)


def _pair_quotes(opening: str) -> str:
    tag = opening.partition(" ")[0]
    names_and_values = _ATTRIBUTE.findall(opening, len(tag))
    if opening.count('"') == 2 * len(names_and_values):
        return opening
    pairs = [name.replace('"', "'") + f'="{value}"' for name, value in names_and_values]
    return " ".join([tag.replace('"', "'"), *pairs])
