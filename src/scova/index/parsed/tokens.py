"""Which words stand where in a batch of pages?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scova.columns.spans import intern_spans, join_shifted
from scova.columns.strings import Strings, join_offsets, merge_tables
from scova.columns.types import Bytes, Ints
from scova.pages.model import Pages
from scova.text.tokens import tokenize

STARTS_BLOCK = 1
# Nothing stands between this token and the one before, as within a run of Chinese.
TOUCHES_PREVIOUS = 2
# One byte of white space does. Only the tokens of a whole segment are marked so.
AFTER_SPACE = 4


@dataclass(frozen=True, eq=False, repr=False)
class Tokens:
    """Every token of some pages, chrome included. A token's number is its position."""

    # Per token: its bytes in the pages' text, its spelling in `Vocabulary.forms`, and its flags.
    start: Ints
    length: Bytes
    form: Ints
    flags: Bytes

    # Offsets, one more than there are pages or blocks. A block may have no tokens, and a page's last
    # block is followed by the tokens of its notes.
    page_tokens: Ints
    block_tokens: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """`forms` are spellings as written; `words` are the distinct folded forms, sorted by code point."""

    forms: Strings
    form_word: Ints
    words: Strings
    # The positions of word `w` are `positions[word_positions[w]:word_positions[w + 1]]`, ascending.
    positions: Ints
    word_positions: Ints


def find_tokens(pages: Pages) -> tuple[Tokens, Strings]:
    """The tokens, and the forms that they refer to."""
    starts, ends = tokenize(pages.text)
    form, firsts = intern_spans(pages.text, starts, ends)
    block_tokens = np.append(starts.searchsorted(pages.block_start), [len(starts)]).astype(np.int32)
    flags = np.zeros(len(starts) + 1, np.uint8)
    flags[1:-1] = (starts[1:] == ends[:-1]).view(np.uint8) * TOUCHES_PREVIOUS
    flags[block_tokens] = flags[starts.searchsorted(pages.note_start)] = STARTS_BLOCK
    tokens = Tokens(
        start=starts.astype(np.int32),
        length=(ends - starts).astype(np.uint8),
        form=form,
        flags=flags[:-1],
        page_tokens=block_tokens[pages.page_blocks],
        block_tokens=block_tokens,
    )
    return tokens, Strings.from_spans(pages.text, starts[firsts], ends[firsts])


def join_tokens(
    batches: Sequence[Tokens], forms: Sequence[Strings], text_sizes: Sequence[int]
) -> tuple[Tokens, Strings]:
    all_forms, form = merge_tables(forms, [batch.form for batch in batches])
    tokens = Tokens(
        start=join_shifted([batch.start for batch in batches], text_sizes),
        length=np.concatenate([batch.length for batch in batches]),
        form=form,
        flags=np.concatenate([batch.flags for batch in batches]),
        page_tokens=join_offsets(batch.page_tokens for batch in batches),
        block_tokens=join_offsets(batch.block_tokens for batch in batches),
    )
    return tokens, all_forms
