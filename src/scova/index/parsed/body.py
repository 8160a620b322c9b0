"""What does a segment hold that no template or link from elsewhere can change?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scova.columns.spans import group, offsets_of
from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys
from scova.index.parsed.facts import Facts, join_facts
from scova.index.parsed.link_text import LinkText, Wordings, build_link_text
from scova.index.parsed.teasers import Teasers, join_teasers
from scova.index.parsed.tokens import Tokens, Vocabulary, build_vocabulary, join_tokens
from scova.index.term_keys import word_keys
from scova.pages.model import Pages, join_pages

# Postings number a segment's pages in 16 bits.
MAX_SEGMENT_PAGES = 65_535


@dataclass(frozen=True)
class Part:
    """One parsed batch, waiting to become a piece of a segment."""

    pages: Pages
    facts: Facts
    tokens: Tokens
    forms: Strings
    wordings: Wordings
    teasers: Teasers


@dataclass(frozen=True)
class ElementsByTag:
    """`by_tag[t]` is the elements, ascending, whose name is `pages.tag_names[t]`."""

    elements: Ints
    offsets: Ints

    def __getitem__(self, tag: int) -> Ints:
        return self.elements[self.offsets.item(tag) : self.offsets.item(tag + 1)]


@dataclass(frozen=True)
class Body:
    pages: Pages
    facts: Facts
    tokens: Tokens
    vocabulary: Vocabulary
    elements_by_tag: ElementsByTag
    link_text: LinkText
    # The key of each of the vocabulary's words.
    word_keys: Keys
    teasers: Teasers


def build_body(parts: Sequence[Part]) -> Body:
    forms = [part.forms for part in parts]
    tokens, all_forms = join_tokens([part.tokens for part in parts], forms, [len(part.pages.text) for part in parts])
    vocabulary = build_vocabulary(tokens, all_forms)
    link_text = build_link_text(
        [(part.wordings, part.facts.id >= 0) for part in parts],
        offsets_of(np.array([len(part.tokens.form) for part in parts])),
        tokens.form,
        vocabulary.form_word,
    )
    pages = join_pages([part.pages for part in parts])
    by_tag = ElementsByTag(*group(pages.opening_tag.take(pages.opening), len(pages.tag_names)))
    facts = join_facts([part.facts for part in parts])
    teasers = join_teasers([part.teasers for part in parts], [len(part.pages.text) for part in parts])
    return Body(pages, facts, tokens, vocabulary, by_tag, link_text, word_keys(vocabulary.words.tolist()), teasers)
