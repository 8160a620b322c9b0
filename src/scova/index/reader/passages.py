"""What is read of one page to show it as a hit?

Single values are read through memoryviews, which is several times quicker than indexing an array.
"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from scova.columns.strings import Strings
from scova.columns.types import Ints
from scova.index.parsed.body import Body
from scova.index.passages import unquotable
from scova.index.postings.build import Postings
from scova.pages.attributes import AttributeTable


class _Texts:
    def __init__(self, strings: Strings) -> None:
        self._data, self._offsets = strings.data.data, strings.offsets.data

    def get(self, number: int) -> str:
        return self._data[self._offsets[number] : self._offsets[number + 1] - 1].tobytes().decode()


class PassageReader:
    """Its sequences are read an item at a time, and `text` a slice at a time. Runs are as `Runs` describes them."""

    def __init__(self, body: Body, postings: Postings) -> None:
        tokens, pages, runs = body.tokens, body.pages, postings.passages.runs
        self.text = pages.text.data
        self.token_start: Sequence[int] = tokens.start.data
        self.token_length: Sequence[int] = tokens.length.data
        self.token_role: Sequence[int] = postings.roles.data
        self.page_tokens: Sequence[int] = tokens.page_tokens.data
        self.run_start: Sequence[int] = runs.start.data
        self.run_body: Sequence[int] = runs.body.data
        self.run_end: Sequence[int] = runs.end.data
        self.run_sequel: Sequence[int] = runs.sequel.data
        self.page_runs: Sequence[int] = runs.page_runs.data
        self.page_opening: Sequence[int] = runs.page_opening.data

        self._pages, sections, facts = pages, postings.passages.sections, body.facts
        self._page_sections, self._fragments = sections.page_sections.data, _Texts(sections.fragment)
        self._section_start, self._section_end = sections.start.data, sections.end.data
        self._heading_start, self._heading_end = sections.heading_start.data, sections.heading_end.data
        self.title = _Texts(facts.title).get
        self.nosnippet: Sequence[int] = facts.nosnippet.data

    def section_at(self, page: int, byte: int) -> tuple[str, str] | None:
        """The fragment, as attributes are stored, and the heading of the best section that holds the byte."""
        first = self._page_sections[page]
        section = bisect_right(self._section_start, byte, first, self._page_sections[page + 1]) - 1
        while section >= first and self._section_end[section] <= byte:
            section -= 1
        if section < first:
            return None
        heading = self.text[self._heading_start[section] : self._heading_end[section]]
        return self._fragments.get(section), str(heading, "utf-8", "ignore")

    def note_at(self, byte: int) -> tuple[int, int, bool] | None:
        """The range of the note that holds the byte, and whether it may be quoted."""
        pages = self._pages
        note = bisect_right(pages.note_start.data, byte) - 1
        if note < 0 or byte >= (end := pages.note_end.item(note)):
            return None
        return pages.note_start.item(note), end, pages.note_quotable.item(note)

    def quotable_block(self, byte: int) -> tuple[int, int] | None:
        """The range of the block that holds the byte, or None if any of it must not be quoted."""
        block = bisect_right(self._pages.block_start.data, byte) - 1
        start, end = self._pages.block_start.item(block), self._pages.block_end.item(block)
        starts, ends = self._unquotable
        return (start, end) if starts.searchsorted(end) == ends.searchsorted(start, "right") else None

    @cached_property
    def _unquotable(self) -> tuple[Ints, Ints]:
        return unquotable(self._pages, AttributeTable(self._pages.openings))
