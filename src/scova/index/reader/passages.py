"""What is read of one page to show it as a hit?

Single values are read through memoryviews, which is several times quicker than indexing an array.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from scova.columns.strings import Strings
from scova.index.postings.build import Postings
from scova.index.stored.body import StoredBody


class _Texts:
    def __init__(self, strings: Strings) -> None:
        self._data, self._offsets = strings.data.data, strings.offsets.data

    def get(self, number: int) -> str:
        return self._data[self._offsets[number] : self._offsets[number + 1] - 1].tobytes().decode()


class PassageReader:
    """Its sequences are read an item at a time. Runs are as `Runs` describes them."""

    def __init__(self, body: StoredBody, postings: Postings) -> None:
        self._body, self._passages = body, postings.passages.value
        runs, sections, facts = self._passages.runs, self._passages.sections, body.facts
        self.text, self.token_role = body.excerpts, postings.roles.item
        self.page_tokens: Sequence[int] = body.page_tokens.data
        self.run_start: Sequence[int] = runs.start.data
        self.run_body: Sequence[int] = runs.body.data
        self.run_end: Sequence[int] = runs.end.data
        self.run_sequel: Sequence[int] = runs.sequel.data
        self.page_runs: Sequence[int] = runs.page_runs.data
        self.page_opening: Sequence[int] = runs.page_opening.data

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
        heading = self.text.between(self._heading_start[section], self._heading_end[section])
        return self._fragments.get(section), str(heading, "utf-8", "ignore")

    def section_count(self, page: int) -> int:
        return self._page_sections[page + 1] - self._page_sections[page]

    def first_note(self, page: int) -> int:
        """The byte at which it starts, or -1 if the page has none. A page's description is its first note."""
        starts, page_text = self._body.notes.value.start.data, self._body.page_text.data
        note = bisect_left(starts, page_text[page])
        return starts[note] if note < len(starts) and starts[note] < page_text[page + 1] else -1

    def note_at(self, byte: int) -> tuple[int, int, bool] | None:
        """The range of the note that holds the byte, and whether it may be quoted."""
        notes = self._body.notes.value
        note = bisect_right(notes.start.data, byte) - 1
        if note < 0 or byte >= (end := notes.end.item(note)):
            return None
        return notes.start.item(note), end, notes.quotable.item(note)

    def quotable_block(self, byte: int) -> tuple[int, int] | None:
        """The range of the block that holds the byte, or None if any of it must not be quoted."""
        blocks, passages = self._body.blocks.value, self._passages
        block = bisect_right(blocks.start.data, byte) - 1
        start, end = blocks.start.item(block), blocks.end.item(block)
        is_clear = passages.unquotable_start.searchsorted(end) == passages.unquotable_end.searchsorted(start, "right")
        return (start, end) if is_clear else None
