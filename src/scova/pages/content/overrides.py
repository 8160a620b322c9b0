"""What has the site's owner said is content, or is not?"""

from collections.abc import Sequence

import numpy as np
import turbohtml

from scova.columns.spans import ranges
from scova.columns.types import Bytes, Ints, Mask
from scova.pages.content.selecting import selected
from scova.pages.content.templates.survey import Survey
from scova.pages.content.verdicts import FIRST_CHROME, BlockReason
from scova.pages.model import Pages

_BODY = ("data-scova-body", "data-pagefind-body")
_KEEP = ("data-scova-keep",)
IGNORE_MARKS = ("data-scova-ignore", "data-pagefind-ignore")
_KEPT, _DROPPED, _OUTSIDE = int(BlockReason.OWNER_KEPT), int(BlockReason.OWNER_DROPPED), int(BlockReason.OUTSIDE_BODY)


def mark(document: turbohtml.Document, keep: Sequence[str], drop: Sequence[str]) -> None:
    """Give the elements that a source's selectors match the attributes that the owner could have written."""
    for attribute, selectors in ((_KEEP[0], keep), (IGNORE_MARKS[0], drop)):
        for selector in [selectors] if isinstance(selectors, str) else selectors:
            for element in selected(document, selector):
                element.attrs[attribute] = ""


def _may_have_marks(pages: Pages) -> bool:
    openings = pages.openings.data.tobytes()
    return len(pages.hidden_start) > 0 or b"data-scova-" in openings or b"data-pagefind-" in openings


def overrule(survey: Survey, reasons: Bytes) -> tuple[Ints, Ints]:
    """Change the reasons of the marked blocks, and give the text to mute in blocks that are only partly ignored.

    The innermost mark decides. On a page with a marked body, all else but the title is ignored.
    """
    pages = survey.pages
    if not _may_have_marks(pages):
        return pages.hidden_start, pages.hidden_end
    body, keep, ignore = (_marked(survey, names) for names in (_BODY, _KEEP, IGNORE_MARKS))
    marked = np.flatnonzero((body | keep | ignore).take(pages.opening))
    openings = pages.opening.take(marked)
    with_body = np.unique(pages.page_of_elements(marked[body.take(openings)]))
    whole = ~ignore.take(openings) & pages.openings_named(["html", "body"]).take(openings)
    layers = [
        (pages.text_start[marked], pages.text_end[marked], np.where(ignore[openings], _DROPPED, _KEPT)),
        (pages.hidden_start, pages.hidden_end, np.full(len(pages.hidden_start), _DROPPED)),
    ]
    if not whole.all():
        layers.insert(
            0, (pages.page_text[with_body], pages.page_text[with_body + 1], np.full(len(with_body), _OUTSIDE))
        )
    starts, ends, says = _flatten(*map(np.concatenate, zip(*layers, strict=True)))

    first, last = pages.block_end.searchsorted(starts, "right"), pages.block_start.searchsorted(ends)
    counts = np.maximum(last - first, 0)
    blocks, piece = ranges(first, counts), np.repeat(np.arange(len(starts)), counts)
    spared = (reasons[blocks] == BlockReason.TITLE) & (says[piece] != _DROPPED)
    blocks, piece = blocks[~spared], piece[~spared]
    starts, ends = (
        np.maximum(starts[piece], pages.block_start[blocks]),
        np.minimum(ends[piece], pages.block_end[blocks]),
    )
    says = says[piece]

    dropped = says != _KEPT
    entire = dropped & (np.bincount(blocks, (ends - starts) * dropped)[blocks] == survey.sizes[blocks])
    reasons[blocks[entire]] = says[entire]
    reasons[blocks[~dropped]] = _KEPT
    partly = dropped & (reasons[blocks] < FIRST_CHROME)
    return starts[partly], ends[partly]


def _marked(survey: Survey, attributes: Sequence[str]) -> Mask:
    return np.logical_or.reduce([survey.attributes.having(attribute) for attribute in attributes])


def _flatten(starts: Ints, ends: Ints, says: Ints) -> tuple[Ints, Ints, Ints]:
    """Disjoint, sorted pieces of overlapping ranges. Each says what the last range to cover it says."""
    edges = np.unique(np.append(starts, ends))
    first, last = edges.searchsorted(starts), edges.searchsorted(ends)
    winners = np.full(len(edges), -1)
    np.maximum.at(winners, ranges(first, last - first), np.repeat(np.arange(len(starts)), last - first))
    pieces = np.flatnonzero(winners >= 0)
    return edges[pieces], edges[pieces + 1], says[winners[pieces]]
