"""What does the larger model read of a chunk? Its page's title, its section's heading, and its own text."""

import numpy as np

from scova.index.meaning.chunks import said
from scova.index.segment import Segment

_MAX_TITLE_CHARACTERS = 120
_MAX_HEADING_WORDS = 20


class ChunkTexts:
    def __init__(self, segment: Segment) -> None:
        self._chunks, self._passages = segment.meaning.all_chunks(), segment.passages
        self._roles_at = segment.positions.roles_at
        self.page_chunks = self._chunks.page_chunks

    def __len__(self) -> int:
        return len(self._chunks.start)

    def get(self, page: int, chunk: int) -> str:
        chunks = self._chunks
        start, heading = chunks.start.item(chunk), chunks.heading_start.item(chunk)
        # A section's first chunk starts with the heading anyway.
        heading_end = min(chunks.heading_end.item(chunk), heading + _MAX_HEADING_WORDS, start)
        title = self._passages.title(page)[:_MAX_TITLE_CHARACTERS]
        parts = (title, self._said(heading, heading_end), self._said(start, chunks.end.item(chunk)))
        return "\n".join(filter(None, parts))

    def _said(self, start: int, end: int) -> str:
        """The text of these tokens, with its punctuation, and without any chrome among them."""
        is_said = said(self._roles_at(np.arange(start, end)))
        edges = np.flatnonzero(np.diff(is_said.view(np.int8), prepend=0, append=0)) + start
        text = self._passages.text
        runs = (
            text.between(text.span(first)[0], text.span(last - 1)[1]) for first, last in edges.reshape(-1, 2).tolist()
        )
        return " ".join(str(b" ".join(runs), "utf-8", "ignore").split())
