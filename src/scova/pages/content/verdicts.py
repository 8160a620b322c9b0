"""What was decided about each block, and why?"""

from dataclasses import dataclass
from enum import IntEnum

from scova.columns.types import Bytes, Ints


class BlockReason(IntEnum):
    """Why a block is content or chrome. Everything from FIRST_CHROME on is chrome."""

    IN_PAGE = 0
    TITLE = 1
    READS_AS_CONTENT = 2
    OWNER_KEPT = 3
    NOTICE = 4

    REPEATED = 16
    TEMPLATE = 17
    MARKED_UP = 18
    READS_AS_CHROME = 19
    ORNAMENT = 20
    OWNER_DROPPED = 21
    OUTSIDE_BODY = 22
    FORM = 23
    ACTION = 24
    LABEL = 25
    LINE_NUMBERS = 26

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


FIRST_CHROME = BlockReason.REPEATED

_EXPLANATIONS = {
    BlockReason.IN_PAGE: "in no part of the site's template",
    BlockReason.TITLE: "the page's title",
    BlockReason.READS_AS_CONTENT: "judged from this page alone",
    BlockReason.OWNER_KEPT: "marked as content by the owner",
    BlockReason.NOTICE: "text of its own, where other pages have chrome",
    BlockReason.REPEATED: "repeated at this place on other pages",
    BlockReason.TEMPLATE: "other pages have only links or repeated text at this place",
    BlockReason.MARKED_UP: "marked up as navigation, banner or footer",
    BlockReason.READS_AS_CHROME: "judged from this page alone",
    BlockReason.ORNAMENT: "only ornaments",
    BlockReason.OWNER_DROPPED: "marked to be ignored by the owner",
    BlockReason.OUTSIDE_BODY: "outside what the owner marked as the body",
    BlockReason.FORM: "a comment form, or a form that other pages repeat",
    BlockReason.ACTION: "links to edit, share or answer the page, or to skip or leave it",
    BlockReason.LABEL: "a label of the page's date, author, tags or site",
    BlockReason.LINE_NUMBERS: "the line numbers of code",
}


@dataclass(frozen=True, eq=False, repr=False)
class Verdicts:
    """A `Zone` and a `BlockReason` for each block of some pages.

    The muted ranges of their text, sorted and disjoint, are chrome whatever the zone of the block around them: the
    site's name in a title, a label in a byline, or an ignored inline element.
    """

    zones: Bytes
    reasons: Bytes
    muted_start: Ints
    muted_end: Ints
