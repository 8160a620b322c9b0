"""Which text of a parsed page may be given out, and how is the rest cut from its tree?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from turbohtml import Element, Text

from scova.columns.spans import disjoint, without
from scova.columns.types import Ints, Mask
from scova.index.passages import unquotable_ranges
from scova.pages.content.verdicts import Verdicts
from scova.pages.model import Pages, Zone

# Emptied and not removed, or the cells after them would move into other columns.
_CELLS = ("td", "th")


@dataclass(frozen=True, eq=False, repr=False)
class Stretches:
    """Sorted, disjoint ranges of a page's text."""

    start: Ints
    end: Ints

    def touch(self, starts: Ints, ends: Ints) -> Mask:
        return (self.start.searchsorted(ends) > self.end.searchsorted(starts, "right")) & (starts < ends)

    def texts(self, pages: Pages, start: int, end: int) -> list[str]:
        """Of their pieces within one range."""
        own = slice(self.end.searchsorted(start, "right"), self.start.searchsorted(end))
        pieces = zip(self.start[own].tolist(), self.end[own].tolist(), strict=True)
        return [pages.text_between(max(first, start), min(last, end)) for first, last in pieces]


def shown_text(pages: Pages, verdicts: Verdicts, max_characters: int | None) -> Stretches:
    """The content, less the title and what is marked `data-nosnippet`, and no longer than the page allows."""
    is_content = (verdicts.zones != Zone.CHROME) & (verdicts.zones != Zone.TITLE)
    muted = verdicts.muted_start, verdicts.muted_end
    cuts = disjoint(*np.concatenate([muted, unquotable_ranges(pages, pages.attributes)], 1))
    starts, ends, _ = without(pages.block_start[is_content], pages.block_end[is_content], *cuts)
    if max_characters is not None:
        for number, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
            text = pages.text_between(start, end)
            if len(text) > max_characters:
                whole_words = text[: max_characters + 1].rpartition(" ")[0] or text[:max_characters]
                ends[number] = start + len(whole_words.encode())
                return Stretches(*disjoint(starts[: number + 1], ends[: number + 1]))
            max_characters -= len(text)
    return Stretches(starts, ends)


def prune(elements: Sequence[Element], pages: Pages, shown: Stretches) -> None:
    """`elements` are those of the tree that `pages` was parsed from, in order.

    Python visits only the elements that hold both shown text and other text, and their children.
    """
    hidden = Stretches(*without(pages.block_start, pages.block_end, shown.start, shown.end)[:2])
    starts, ends = pages.text_start, pages.text_end
    has_shown, has_hidden = shown.touch(starts, ends), hidden.touch(starts, ends)
    is_mixed = has_shown & has_hidden
    if not has_shown[0]:
        return elements[0].clear()
    # An image or a rule has no text of its own, so it stays if the text on both its sides does.
    before = pages.block_start.searchsorted(starts) - 1
    after = pages.block_end.searchsorted(ends, "right")
    is_shown = np.append(shown.touch(pages.block_start, pages.block_end), [True])
    is_kept = has_shown | (~has_hidden & is_shown[before] & is_shown[after])

    for number in np.flatnonzero(is_mixed).tolist():
        _cut_own_text(elements[number], number, pages, shown, hidden)
    for number in np.flatnonzero(~is_kept & is_mixed[pages.parent] & (pages.parent >= 0)).tolist():
        element = elements[number]
        element.clear() if element.tag in _CELLS else element.extract()
    return None


def _cut_own_text(element: Element, number: int, pages: Pages, shown: Stretches, hidden: Stretches) -> None:
    """The text between two child elements is one range of the page's text, however many comments part it."""
    gaps: list[list[Text]] = [[]]
    edges, child = [pages.text_start.item(number)], number + 1
    for node in element.children:
        if isinstance(node, Element):
            edges += [pages.text_start.item(child), pages.text_end.item(child)]
            child = pages.end.item(child)
            gaps.append([])
        elif isinstance(node, Text):
            gaps[-1].append(node)
    starts, ends = np.array([*edges, pages.text_end.item(number)]).reshape(-1, 2).T
    for gap in np.flatnonzero(hidden.touch(starts, ends)).tolist():
        left = " ".join(shown.texts(pages, starts[gap], ends[gap]))
        for node in gaps[gap]:
            node.data, left = left, ""
