"""Where are a segment's blocks and notes? Few queries ask about blocks, so those are stored compressed."""

from dataclasses import dataclass
from functools import cached_property

from scova.columns.compressed import CompressedInts
from scova.columns.types import Ints, Mask
from scova.index.parsed.tokens import Tokens
from scova.pages.model import Pages


@dataclass(frozen=True, eq=False, repr=False)
class StoredBlocks:
    """Each attribute means what the one named after it does in `Pages` or `Tokens`."""

    # The bytes between each block and the one before it.
    spaces: CompressedInts
    sizes: CompressedInts
    elements: CompressedInts
    first_tokens: CompressedInts
    page_blocks: Ints

    @property
    def start(self) -> Ints:
        return self._bounds[0]

    @property
    def end(self) -> Ints:
        return self._bounds[1]

    @cached_property
    def tokens(self) -> Ints:
        return self.first_tokens.decode()

    @cached_property
    def _bounds(self) -> tuple[Ints, Ints]:
        sizes = self.sizes.decode()
        ends = (self.spaces.decode() + sizes).cumsum(dtype=sizes.dtype)
        return ends - sizes, ends


@dataclass(frozen=True, eq=False, repr=False)
class StoredNotes:
    """As in `Pages`."""

    start: Ints
    end: Ints
    element: Ints
    quotable: Mask


def pack_blocks(pages: Pages, tokens: Tokens) -> StoredBlocks:
    spaces = pages.block_start.copy()
    spaces[1:] -= pages.block_end[:-1]
    return StoredBlocks(
        spaces=CompressedInts.of(spaces),
        sizes=CompressedInts.of(pages.block_end - pages.block_start),
        elements=CompressedInts.of(pages.block_element, as_steps=True),
        first_tokens=CompressedInts.of(tokens.block_tokens, as_steps=True),
        page_blocks=pages.page_blocks,
    )
