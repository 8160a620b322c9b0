"""Where does each word stand in the chrome, which has no postings? Only searches of whole pages and of elements ask."""

from dataclasses import dataclass
from functools import cached_property

from scova.columns.compressed import CompressedInts
from scova.columns.spans import count_before
from scova.columns.types import Bytes, Ints
from scova.index.parsed.tokens import Vocabulary
from scova.index.postings.roles import TextRole


@dataclass(frozen=True, eq=False, repr=False)
class ChromePositions:
    """Those of word `w` are `positions[offsets[w]:offsets[w + 1]]`, ascending."""

    stored_positions: CompressedInts
    stored_offsets: CompressedInts

    @cached_property
    def positions(self) -> Ints:
        return self.stored_positions.decode()

    @cached_property
    def offsets(self) -> Ints:
        return self.stored_offsets.decode()


def part_chrome(vocabulary: Vocabulary, roles: Bytes) -> tuple[ChromePositions, Ints]:
    """Also gives how many tokens each word has in the content."""
    in_chrome = roles.take(vocabulary.positions) == TextRole.CHROME.value
    offsets = count_before(in_chrome, vocabulary.word_positions)
    in_content = vocabulary.word_positions - offsets
    columns = (CompressedInts.of(it, as_steps=True) for it in (vocabulary.positions[in_chrome], offsets))
    return ChromePositions(*columns), in_content[1:] - in_content[:-1]
