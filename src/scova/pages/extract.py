"""What does one page say, as text that a person can read?"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from turbohtml import Document

from scova.columns.types import Mask
from scova.pages.content.classify import classify, settle
from scova.pages.content.network import Networks, shipped_model
from scova.pages.content.overrides import mark
from scova.pages.content.templates.survey import Survey
from scova.pages.content.verdicts import BlockReason, Verdicts
from scova.pages.facts.read import PageFacts, read_facts
from scova.pages.facts.written_dates import iso_day
from scova.pages.markup import tree_of
from scova.pages.model import Pages, Zone
from scova.pages.parse import Markup, parse

SHORT_PAGE_BLOCKS = 40
_BYLINE_BLOCKS = 12
# Measured against the likeliest block, so that a page the network is unsure of is not emptied.
_OF_THE_BEST = 0.4
# Where muted text was taken out. A line of code still ends there.
_CUT = re.compile(r"\s*\0[\s\0]*")
_STRUCTURED_TAGS, _HOPELESS = ("pre", "td", "th", "dt", "dd"), 0.02


@dataclass(frozen=True)
class Block:
    """`text` is the whole block, and `content` what counts of it: nothing, all, or all but an ignored stretch."""

    text: str
    content: str
    zone: Zone
    reason: BlockReason

    @property
    def kept(self) -> bool:
        return self.zone != Zone.CHROME

    def to_json(self) -> dict[str, object]:
        zone, reason = self.zone.name.lower(), self.reason.explanation
        return {"text": self.text, "content": self.content, "kept": self.kept, "zone": zone, "reason": reason}


class Content:
    """The content of one page. `text` has a line for each block but the title."""

    def __init__(self, pages: Pages, verdicts: Verdicts, page: int) -> None:
        self._pages, self._verdicts = pages, verdicts
        self._numbers = np.arange(*pages.page_blocks[page : page + 2])
        self._zones = verdicts.zones[self._numbers]

    @cached_property
    def text(self) -> str:
        return "\n".join(filter(None, self._contents((self._zones != Zone.CHROME) & (self._zones != Zone.TITLE))))

    @cached_property
    def title(self) -> str:
        """The text of the `title` element, less the site's name if a template knows it."""
        return "".join(self._contents(self._zones == Zone.TITLE))

    @cached_property
    def blocks(self) -> list[Block]:
        pages, contents = self._pages, iter(self._contents(self._zones != Zone.CHROME))
        return [
            Block(
                pages.text_between(pages.block_start[number], pages.block_end[number]),
                next(contents) if zone else "",
                Zone(zone),
                BlockReason(self._verdicts.reasons[number]),
            )
            for number, zone in zip(self._numbers.tolist(), self._zones.tolist(), strict=True)
        ]

    def _contents(self, chosen: Mask) -> list[str]:
        pages, muted_start, muted_end = self._pages, self._verdicts.muted_start, self._verdicts.muted_end
        starts, ends = pages.block_start[self._numbers[chosen]], pages.block_end[self._numbers[chosen]]
        text = pages.text.data
        texts = [str(text[start:end], "utf-8") for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        first, last = muted_start.searchsorted(starts), muted_start.searchsorted(ends)
        for row in np.flatnonzero(last > first).tolist():
            cuts = slice(first[row], last[row])
            pieces = map(pages.text_between, [starts[row], *muted_end[cuts]], [*muted_start[cuts], ends[row]])
            texts[row] = _CUT.sub(lambda gap: "\n" if "\n" in gap[0] else " ", "\0".join(pieces)).strip()
        return texts


class Extraction:
    """One page's content and its own facts. Each of the two is worked out only when it is asked for.

    `text` has a line for each block but the title. `date` is an ISO day or None; other facts are "" if unknown.
    """

    def __init__(self, markup: Markup, judge: Callable[[Document], Content]) -> None:
        self._markup, self._judge = markup, judge
        self._tree: Document | None = tree_of(markup)

    @cached_property
    def _content(self) -> Content:
        tree, self._tree = self._whole_tree(), None  # Judging a tree takes its JSON-LD away.
        return self._judge(tree)

    @cached_property
    def _facts(self) -> PageFacts:
        return read_facts(self._whole_tree(), self._markup.body)

    def _whole_tree(self) -> Document:
        return tree_of(self._markup) if self._tree is None else self._tree

    @property
    def text(self) -> str:
        return self._content.text

    @property
    def blocks(self) -> list[Block]:
        return self._content.blocks

    @property
    def title(self) -> str:
        return self._facts.title

    @property
    def date(self) -> str | None:
        return iso_day(seconds) if (seconds := self._facts.date) else None

    @property
    def author(self) -> str:
        return self._facts.author

    @property
    def description(self) -> str:
        return self._facts.description

    @property
    def categories(self) -> list[str]:
        return list(self._facts.categories)

    def to_json(self) -> dict[str, object]:
        names = ("title", "date", "author", "description", "categories", "text")
        return {name: getattr(self, name) for name in names} | {"blocks": [block.to_json() for block in self.blocks]}


def describe(pages: Pages, verdicts: Verdicts, page: int) -> Content:
    return Content(pages, verdicts, page)


def extract(html: str | bytes, *, keep: Sequence[str] = (), drop: Sequence[str] = ()) -> Extraction:
    """The content and facts of a page that comes with no site to learn from. `keep` and `drop` are CSS selectors."""
    edit = partial(mark, keep=keep, drop=drop) if keep or drop else None
    if edit:
        edit(tree_of(Markup("")))  # A bad selector is refused now, and not when the text is first read.
    return Extraction(Markup(html), lambda tree: judge_alone(parse([tree], edit), shipped_model()))


def judge_alone(page: Pages, model: Networks) -> Content:
    """A short page loses only what is plainly chrome, as it would in an index; on a long one the network decides."""
    if len(page.block_start) <= SHORT_PAGE_BLOCKS:
        return Content(page, classify(page, [None], model), 0)
    survey = Survey(page)
    chances = model.chances(page) * (survey.zones != Zone.TITLE)
    kept = chances >= _OF_THE_BEST * chances.max()
    # Labelled pages disagree on whether the heading is content. For a search it is.
    kept[: kept.argmax()][-_BYLINE_BLOCKS:] |= survey.is_h1[: kept.argmax()][-_BYLINE_BLOCKS:]
    # Code, tables and definitions amid the content belong to it, however little they read like prose.
    amid = slice(kept.argmax(), len(kept) - kept[::-1].argmax())
    structured = page.openings_named(_STRUCTURED_TAGS).take(page.opening.take(page.block_element))
    kept[amid] |= (structured & (survey.zones == Zone.PROSE) & (chances > _HOPELESS))[amid]
    reasons = np.where(kept, BlockReason.READS_AS_CONTENT, BlockReason.READS_AS_CHROME).astype(np.uint8)
    return Content(page, settle(survey, reasons, np.empty((2, 0), np.int64)), 0)
