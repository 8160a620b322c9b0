"""Which word stands at a position of a segment, and at which positions does a word stand?

A position is a token's number. Chrome and dead pages have theirs too.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from scova.columns.runs import run_starts
from scova.columns.spans import ranges
from scova.columns.types import Ints, Mask
from scova.index.parsed.body import Body
from scova.index.parsed.tokens import STARTS_BLOCK, TOUCHES_PREVIOUS
from scova.index.postings.build import Postings
from scova.index.postings.term_entries import CHUNK, adjoining
from scova.index.reader.text import find_bytes
from scova.index.term_keys import word_key

_FEW_WORDS = 64
# Beyond this share of all tokens, it is quicker to look at each token than to sort the positions of those wanted.
_DENSE = 1 / 8

# Sorted numbers of words in a vocabulary. Those of one word, or of one prefix, are a range.
Words: TypeAlias = range | Ints


class PositionReader:
    """`words` are the folded words, sorted. Page `p` has the positions `range(page_tokens[p], page_tokens[p + 1])`."""

    def __init__(self, body: Body, postings: Postings) -> None:
        self._body, self._postings = body, postings
        self._tokens, self._vocabulary = body.tokens, body.vocabulary
        self.words, self.page_tokens = body.vocabulary.words, body.tokens.page_tokens
        self.token_count = len(body.tokens.start)

    def word_number(self, word: str) -> int | None:
        """Where a folded word is in the segment's vocabulary."""
        postings = self._postings
        at = postings.find_word(word_key(word))
        return postings.key_word.item(at) if at >= 0 else None

    def words_starting(self, prefix: str) -> range:
        words = self._vocabulary.words
        first = bisect_left(words, prefix)
        return range(first, bisect_left(words, prefix + "\U0010ffff", first))

    def of_words(self, words: Words) -> Ints:
        """The sorted positions of all the tokens of these words."""
        offsets, positions = self._vocabulary.word_positions, self._vocabulary.positions
        if len(words) > 1 and self._count(words) > _DENSE * len(positions):
            wanted, forms = self._marked(words), self._tokens.form
            return np.concatenate(
                [wanted.take(forms[at : at + CHUNK]) for at in range(0, len(forms), CHUNK)]
            ).nonzero()[0]
        if isinstance(words, range):
            found = positions[offsets.item(words.start) : offsets.item(words.stop)]
        else:
            firsts = offsets.take(words)
            found = positions.take(ranges(firsts, offsets[1:].take(words) - firsts))
        if len(words) > 1:
            # They are sorted word by word, and merging a few long runs beats sorting afresh.
            found = np.sort(found, kind="stable" if len(words) < _FEW_WORDS else None)
        return found.astype(np.int64)

    def _count(self, words: Words) -> int:
        """How many tokens they have."""
        offsets = self._vocabulary.word_positions
        if isinstance(words, range):
            return int(offsets.item(words.stop) - offsets.item(words.start))
        return int((offsets[1:].take(words) - offsets.take(words)).sum())

    def _marked(self, words: Words) -> Mask:
        """For each form, whether it is of one of the words."""
        marked = np.zeros(len(self._vocabulary.words), bool)
        marked[slice(words.start, words.stop) if isinstance(words, range) else words] = True
        return marked.take(self._vocabulary.form_word)

    def in_a_row(self, choices: list[Words]) -> Ints:
        """The positions from which one block holds a word of each choice in turn. Starts from the rarest."""
        if len(choices) == 1:
            return self.of_words(choices[0])
        tokens, vocabulary = self._tokens, self._vocabulary
        counts = [self._count(words) for words in choices]
        rarest, *others = sorted(range(len(choices)), key=counts.__getitem__)
        first = self.of_words(choices[rarest])
        if rarest:
            first -= rarest
        if first.item(0) < 0 or first.item(-1) > len(tokens.form) - len(choices):
            first = first[(first >= 0) & (first <= len(tokens.form) - len(choices))]
        for offset in others:
            forms, words = tokens.form[offset:].take(first), choices[offset]
            fits = vocabulary.form_word.take(forms) == words[0] if len(words) == 1 else self._marked(words).take(forms)
            first = first.take(fits.nonzero()[0])
            if not len(first):
                return first
        for offset in range(1, len(choices)):
            first = first[tokens.flags[offset:].take(first) != STARTS_BLOCK]
        return first

    def words_holding(self, piece: str) -> Ints:
        words = self.words
        starts = find_bytes(words.data, piece.encode()) if piece else words.offsets[:-1]
        numbers = words.offsets[1:].searchsorted(starts.astype(words.offsets.dtype), "right")
        return numbers.take(run_starts(numbers))

    def word_by_word(self, words: range) -> tuple[Ints, Ints]:
        """The positions of one word after another, and where those of each begin."""
        offsets = self._vocabulary.word_positions[words.start : words.stop + 1]
        return self._vocabulary.positions[offsets[0] : offsets[-1]], offsets[:-1] - offsets[0]

    def of_word(self, number: int | None) -> Ints:
        """None is a word that the segment lacks."""
        return self._vocabulary.positions[:0] if number is None else self._vocabulary.positions_of(number)

    def words_at(self, positions: Ints) -> Ints:
        return self._vocabulary.form_word.take(self._tokens.form.take(positions))

    def written_at(self, positions: Ints) -> list[str]:
        forms = self._tokens.form.take(positions).tolist()
        written = {form: self._vocabulary.forms[form] for form in set(forms)}
        return [written[form] for form in forms]

    def written_forms(self, number: int) -> list[str]:
        """Every way in which a word is written, whatever its case and accents."""
        forms = self._vocabulary.forms
        return [forms[form] for form in np.flatnonzero(self._vocabulary.form_word == number).tolist()]

    def are_written(self, positions: Ints, is_wanted: Callable[[str], bool]) -> Mask:
        """`is_wanted` of each token as written. It is asked once for each distinct one."""
        forms, form_of_token = np.unique(self._tokens.form.take(positions), return_inverse=True)
        return np.array([is_wanted(self._vocabulary.forms[it]) for it in forms.tolist()], np.bool_).take(form_of_token)

    def roles_at(self, positions: Ints, further: int = 0) -> Ints:
        """Those of the tokens so much `further` on."""
        return self._postings.roles[further:].take(positions)

    def pages_of(self, positions: Ints) -> Ints:
        return self.page_tokens.searchsorted(positions, "right") - 1

    def starts(self, positions: Ints) -> Ints:
        """Each token's first byte in the text."""
        return self._tokens.start.take(positions).astype(np.int64)

    def ends(self, positions: Ints) -> Ints:
        return self._tokens.start.take(positions).astype(np.int64) + self._tokens.length.take(positions)

    def following(self, offsets: Ints) -> Ints:
        """The first token from each byte on, or else the last of all."""
        starts = self._tokens.start
        return starts[:-1].searchsorted(offsets.astype(starts.dtype))

    def block_ends(self, blocks: Ints) -> Ints:
        """The position after each block's last."""
        return self._tokens.block_tokens.take(blocks + 1, mode="clip")

    def continue_block(self, positions: Ints) -> Mask:
        """Whether the token before each is in the same block."""
        return self._tokens.flags.take(positions) != STARTS_BLOCK

    def touch_previous(self, positions: Ints) -> Mask:
        return self._tokens.flags.take(positions) == TOUCHES_PREVIOUS

    def adjoin_next(self, positions: Ints) -> Mask:
        """Whether at most white space parts each token from the next, in one block."""
        return adjoining(self._body, positions)
