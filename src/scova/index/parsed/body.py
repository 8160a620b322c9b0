"""What does the indexer know of a batch of pages, and of a segment's, before it has told content from chrome?"""

from dataclasses import dataclass

from scova.columns.strings import Strings
from scova.columns.types import Keys
from scova.index.parsed.facts import Facts
from scova.index.parsed.link_text import Wordings
from scova.index.parsed.teasers import Teasers
from scova.index.parsed.tokens import Tokens, Vocabulary
from scova.pages.model import Pages

# Postings number a segment's pages in 16 bits.
MAX_SEGMENT_PAGES = 65_535


@dataclass(frozen=True, eq=False, repr=False)
class Part:
    """One parsed batch, waiting to become a piece of a segment."""

    pages: Pages
    facts: Facts
    tokens: Tokens
    forms: Strings
    wordings: Wordings
    teasers: Teasers


@dataclass(frozen=True, eq=False, repr=False)
class Body:
    """A `StoredBody`, unpacked to be weighed."""

    pages: Pages
    facts: Facts
    tokens: Tokens
    vocabulary: Vocabulary
    # The key of each of the vocabulary's words.
    word_keys: Keys
    teasers: Teasers
