"""What does a segment store that no template or link from elsewhere can change?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scova.columns.checked import Later
from scova.columns.spans import group, offsets_of
from scova.columns.strings import Strings
from scova.columns.types import Ints
from scova.index.parsed.body import Body, Part
from scova.index.parsed.facts import Facts, join_facts
from scova.index.parsed.link_text import LinkText, build_link_text
from scova.index.parsed.teasers import Teasers, join_teasers
from scova.index.parsed.tokens import Tokens, Vocabulary, join_tokens
from scova.index.stored.blocks import StoredBlocks, StoredNotes, pack_blocks
from scova.index.stored.elements import Elements, pack_elements
from scova.index.stored.excerpts import Excerpts
from scova.index.stored.text import SHARED_ROWS, PackedText, pack_text
from scova.index.stored.vocabulary import StoredVocabulary, build_vocabulary
from scova.index.term_keys import word_keys
from scova.pages.model import Pages, join_pages

# From so many on, a table from codes straight to words is worth its 256 KB.
_MANY_POSITIONS = 4000


@dataclass(frozen=True, eq=False, repr=False)
class _ForWeighing:
    """What only the indexer reads again."""

    hidden_start: Ints
    hidden_end: Ints
    encodings: Strings


@dataclass(frozen=True, eq=False, repr=False)
class StoredBody:
    # Offsets, one more than there are pages.
    page_tokens: Ints
    page_text: Ints
    text: PackedText
    vocabulary: StoredVocabulary
    elements: Elements
    blocks: Later[StoredBlocks]
    notes: Later[StoredNotes]
    stored_facts: Later[Facts]
    link_text: Later[LinkText]
    teasers: Later[Teasers]
    for_weighing: Later[_ForWeighing]

    def __len__(self) -> int:
        return len(self.page_tokens) - 1

    @property
    def facts(self) -> Facts:
        return self.stored_facts.value

    @cached_property
    def excerpts(self) -> Excerpts:
        return Excerpts(self.text, self.vocabulary)

    def words_at(self, positions: Ints) -> Ints:
        if len(positions) < _MANY_POSITIONS:
            return self._words_by_row(positions)
        words = self._word_of_code.take(self.text.codes.take(positions))
        rare = (words < 0).nonzero()[0]
        words[rare] = self._words_by_row(positions.take(rare))
        return words

    def _words_by_row(self, positions: Ints) -> Ints:
        return self.vocabulary.form_word.take(self.text.forms_at(positions))

    @cached_property
    def _word_of_code(self) -> Ints:
        """-1 for a code whose piece has a row of its own."""
        words, forms = np.full(1 << 16, -1, np.int32), self.text.row_form
        shared = forms.between(0, min(len(forms), SHARED_ROWS))
        words[: len(shared)] = self.vocabulary.form_word.take(shared)
        return words

    def unpack(self) -> Body:
        """All of it in plain arrays, which take some six times the room."""
        forms, form_word, words = self.vocabulary.forms, self.vocabulary.form_word.whole(), self.vocabulary.words
        text, starts, lengths, token_form, flags = self.text.unpack(forms)
        tokens = Tokens(starts, lengths, token_form, flags, self.page_tokens, self.blocks.value.tokens)
        positions, offsets = group(form_word.take(token_form), len(words))
        vocabulary = Vocabulary(forms, form_word.astype(np.int32), words, positions, offsets.astype(np.int32))
        return Body(self._pages(text), self.facts, tokens, vocabulary, word_keys(words.tolist()), self.teasers.value)

    def _pages(self, text: np.ndarray) -> Pages:
        elements, blocks, notes, rest = self.elements, self.blocks.value, self.notes.value, self.for_weighing.value
        return Pages(
            text=text,
            page_text=self.page_text,
            page_elements=elements.page_elements,
            page_blocks=blocks.page_blocks,
            opening=elements.opening,
            parent=elements.parent,
            end=elements.end,
            text_start=elements.text_start,
            text_end=elements.text_end,
            openings=elements.openings,
            opening_tag=elements.opening_tag,
            tag_names=elements.tag_names,
            block_start=blocks.start,
            block_end=blocks.end,
            block_element=blocks.elements.decode(),
            hidden_start=rest.hidden_start,
            hidden_end=rest.hidden_end,
            note_start=notes.start,
            note_end=notes.end,
            note_element=notes.element,
            note_quotable=notes.quotable,
            encodings=rest.encodings,
        )


def pack_parts(parts: list[Part]) -> StoredBody:
    """It empties `parts`, so that they are gone before the text is packed, which takes the most memory."""
    text_sizes = [len(part.pages.text) for part in parts]
    tokens, written = join_tokens([part.tokens for part in parts], [part.forms for part in parts], text_sizes)
    vocabulary, form_numbers = build_vocabulary(written)
    link_text = build_link_text(
        [(part.wordings, part.facts.id >= 0) for part in parts],
        offsets_of(np.array([len(part.tokens.form) for part in parts])),
        tokens.form,
        vocabulary.form_word.take(form_numbers),
        vocabulary.words,
    )
    pages = join_pages([part.pages for part in parts])
    facts = join_facts([part.facts for part in parts])
    teasers = join_teasers([part.teasers for part in parts], text_sizes)
    parts.clear()
    return StoredBody(
        page_tokens=tokens.page_tokens,
        page_text=pages.page_text,
        text=pack_text(pages.text, tokens, form_numbers),
        vocabulary=vocabulary,
        elements=pack_elements(pages),
        blocks=Later.of(pack_blocks(pages, tokens)),
        notes=Later.of(StoredNotes(pages.note_start, pages.note_end, pages.note_element, pages.note_quotable)),
        stored_facts=Later.of(facts),
        link_text=Later.of(link_text),
        teasers=Later.of(teasers),
        for_weighing=Later.of(_ForWeighing(pages.hidden_start, pages.hidden_end, pages.encodings)),
    )
