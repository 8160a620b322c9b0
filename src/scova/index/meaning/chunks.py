"""Into which stretches is a page's content cut, so that each says about one thing and can have a vector?

A chunk is a section, or an even share of a long one. Titles, link lists and chrome are in none.
"""

from dataclasses import dataclass

import numpy as np

from scova.columns.compressed import CompressedInts, narrowed
from scova.columns.runs import run_starts
from scova.columns.spans import count_before, offsets_of, owners_of
from scova.columns.types import Bytes, Ints, Mask
from scova.index.parsed.tokens import Tokens
from scova.index.postings.roles import KIND, ROLES, TextRole

CHUNK_WORDS = 100
# A section that begins sooner after another stays in its chunk.
MIN_SECTION_WORDS = 20

_KINDS = np.arange(ROLES) & KIND
_IS_HEADING = np.isin(_KINDS, (TextRole.HEADING, TextRole.MINOR_HEADING, TextRole.ANCHORED_TERM))


@dataclass(frozen=True, eq=False, repr=False)
class Chunks:
    """Ranges of tokens, in order. Page `p` owns `range(page_chunks[p], page_chunks[p + 1])`, which may be empty.

    Within its range, a chunk has the tokens that are `said`. Its section's heading is a range too, perhaps empty.
    """

    start: Ints
    end: Ints
    heading_start: Ints
    heading_end: Ints
    page_chunks: Ints


@dataclass(frozen=True)
class StoredChunks:
    """Only a larger model reads the headings again."""

    start: Ints
    size: Ints
    heading_distance: CompressedInts
    heading_size: CompressedInts
    page_chunks: Ints

    @staticmethod
    def of(chunks: Chunks) -> "StoredChunks":
        distance = CompressedInts.of(chunks.start - chunks.heading_start)
        size = CompressedInts.of(chunks.heading_end - chunks.heading_start)
        return StoredChunks(chunks.start, narrowed(chunks.end - chunks.start), distance, size, chunks.page_chunks)

    def decode(self) -> Chunks:
        heading = self.start - self.heading_distance.decode()
        return Chunks(
            self.start, self.start + self.size, heading, heading + self.heading_size.decode(), self.page_chunks
        )


def said(roles: Bytes) -> Mask:
    """Per token: is it in a chunk?"""
    kinds = roles & KIND
    return (kinds != TextRole.CHROME.value) & (kinds != TextRole.LINK_LIST.value) & (kinds != TextRole.TITLE.value)


def find_chunks(tokens: Tokens, roles: Bytes) -> Chunks:
    is_said = said(roles)
    positions = np.flatnonzero(is_said).astype(np.int32)
    # From here on, a start or an end counts those positions alone.
    page_bounds = count_before(is_said, tokens.page_tokens)
    starts, heading_ends = _sections(roles, positions, count_before(is_said, tokens.block_tokens), page_bounds)
    lengths = np.diff(starts, append=len(positions))
    shares = np.maximum(np.rint(lengths / CHUNK_WORDS), 1).astype(np.int64)
    section = owners_of(first_shares := offsets_of(shares))
    share = np.arange(len(section)) - first_shares[section]
    chunk_starts = starts[section] + share * lengths[section] // shares[section]
    chunk_ends = np.append(chunk_starts[1:], [len(positions)])[: len(section)]
    heading_start = positions[starts]
    heading_end = np.where(heading_ends > starts, positions[heading_ends - 1] + 1, heading_start)
    return Chunks(
        start=positions[chunk_starts],
        end=positions[chunk_ends - 1] + 1,
        heading_start=heading_start[section],
        heading_end=heading_end[section],
        page_chunks=chunk_starts.searchsorted(page_bounds).astype(np.int32),
    )


def _sections(roles: Bytes, positions: Ints, block_bounds: Ints, page_bounds: Ints) -> tuple[Ints, Ints]:
    """Where each section starts, and where the headings that open it end."""
    block_starts = block_bounds[:-1][np.diff(block_bounds) > 0]
    page = page_bounds.searchsorted(block_starts, "right") - 1
    words_before = block_starts - page_bounds[page]
    is_heading = _IS_HEADING.take(roles[positions[block_starts]])
    opening = np.flatnonzero((words_before == 0) | (is_heading & ~np.roll(is_heading, 1)))
    stretch = page[opening] << 32 | words_before[opening] // MIN_SECTION_WORDS
    opening = opening[run_starts(stretch)]
    text_blocks = np.append(np.flatnonzero(~is_heading), [len(block_starts)])
    first_text = np.minimum(text_blocks[text_blocks.searchsorted(opening)], np.append(opening[1:], [len(block_starts)]))
    return block_starts[opening], np.append(block_starts, [len(positions)])[first_text]
