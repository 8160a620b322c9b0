"""Which word stands at a position of a segment, and at which positions does a word stand?

A position is a token's number. Chrome and dead pages have theirs too.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np

from scova.columns.runs import run_starts
from scova.columns.spans import ranges
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints, Mask
from scova.index.parsed.tokens import AFTER_SPACE, STARTS_BLOCK, TOUCHES_PREVIOUS
from scova.index.postings.build import Postings
from scova.index.postings.impacts import VARIANT_BITS
from scova.index.postings.roles import TextRole
from scova.index.reader.postings import PostingsReader
from scova.index.reader.text import find_bytes
from scova.index.stored.body import StoredBody
from scova.index.term_keys import word_key

_FEW_LISTS = 64
# Beyond this share of all tokens, it is quicker to look at each token than to decode the places of those wanted.
_DENSE = 1 / 12
_NOWHERE = np.empty(0, np.int64)

# Sorted numbers of words in a vocabulary. Those of one word, or of one prefix, are a range.
Words: TypeAlias = range | Ints


class PositionReader:
    """`words` are the folded words, sorted. Page `p` has the positions `range(page_tokens[p], page_tokens[p + 1])`.

    Words are found in the content, and may be in the chrome. `with_chrome` makes sure of that, and costs more.
    """

    def __init__(self, body: StoredBody, postings: Postings, lists: PostingsReader) -> None:
        self._body, self._postings, self._lists = body, postings, lists
        self._text, self._vocabulary = body.text, body.vocabulary
        self.page_tokens, self.token_count, self.words_at = body.page_tokens, body.text.token_count, body.words_at

    @cached_property
    def words(self) -> Strings:
        return self._vocabulary.words

    def word_number(self, word: str) -> int | None:
        """Where a folded word is in the segment's vocabulary."""
        number = self._lists.find_word(word_key(word))
        return number if number >= 0 else None

    def words_starting(self, prefix: str) -> range:
        first = bisect_left(self._vocabulary, prefix)
        return range(first, bisect_left(self._vocabulary, prefix + "\U0010ffff", first))

    def words_holding(self, piece: str) -> Ints:
        words = self.words
        starts = find_bytes(words.data, piece.encode()) if piece else words.offsets[:-1]
        numbers = words.offsets[1:].searchsorted(starts.astype(words.offsets.dtype), "right")
        return numbers.take(run_starts(numbers))

    def of_words(self, words: Words, *, with_chrome: bool = False) -> Ints:
        """The sorted positions of the tokens of these words."""
        return self.in_a_row([words], with_chrome=with_chrome)

    def in_a_row(self, choices: list[Words], *, with_chrome: bool = False) -> Ints:
        """The positions from which one block holds a word of each choice in turn. Starts from the rarest."""
        terms = list(map(self._terms_of, choices))
        counts = list(map(self._lists.count_steps, terms))
        rarest, *others = sorted(range(len(choices)), key=counts.__getitem__)
        if len(choices[rarest]) > 1 and counts[rarest] > _DENSE * self.token_count:
            first = self._text.positions_of(self._marked(choices[rarest]).take(self._text.row_form.whole()))
        elif counts[rarest] or with_chrome:
            # A term has the places of other words too, but most fail on their neighbours.
            first = self._candidates(terms[rarest], self.in_chrome(choices[rarest]) if with_chrome else _NOWHERE)
            others.append(rarest)
        else:
            return _NOWHERE
        if rarest:
            first -= rarest
        last = self.token_count - len(choices)
        if len(first) and (first.item(0) < 0 or first.item(-1) > last):
            first = first[(first >= 0) & (first <= last)]
        for offset in others:
            if not len(first):
                return first
            first = first.take(self._are_of(choices[offset], first + offset if offset else first).nonzero()[0])
        for offset in range(1, len(choices) if len(first) else 0):
            first = first[self.continue_block(first + offset)]
        return first.take(run_starts(first)) if len(first) > 1 else first

    def in_chrome(self, words: Words) -> Ints:
        """The positions of one word after another."""
        chrome = self._postings.chrome
        if isinstance(words, range):
            return chrome.positions[chrome.offsets.item(words.start) : chrome.offsets.item(words.stop)]
        firsts = chrome.offsets.take(words)
        return chrome.positions.take(ranges(firsts, chrome.offsets[1:].take(words) - firsts))

    def content_counts(self, words: range, pages: Mask | None) -> Ints:
        """How many tokens each word has in the content of the marked pages, or of all."""
        counts = self._postings.content_counts.between(words.start, words.stop).astype(np.int64)
        if pages is None:
            return counts
        sizes = np.diff(self.page_tokens)
        marked = int(sizes.dot(pages))
        # It reads the fewest of: the words' places, the marked pages, and the other pages.
        if 3 * int(counts.sum()) < min(marked, self.token_count - marked):
            positions = self.of_words(words)
            return self._count_content(words, positions[pages.take(self.pages_of(positions))])
        if 2 * marked <= self.token_count:
            return self._count_content(words, ranges(self.page_tokens[:-1][pages], sizes[pages]))
        return counts - self._count_content(words, ranges(self.page_tokens[:-1][~pages], sizes[~pages]))

    def written_at(self, positions: Ints) -> list[str]:
        forms = self._text.forms_at(positions).tolist()
        written = {form: self._vocabulary[form] for form in set(forms)}
        return [written[form] for form in forms]

    def written_forms(self, number: int) -> list[str]:
        """The word, and every other way in which it is written, whatever its case and accents."""
        vocabulary = self._vocabulary
        others = np.flatnonzero(vocabulary.form_word.whole()[len(vocabulary) :] == number) + len(vocabulary)
        return [vocabulary[form] for form in (number, *others.tolist())]

    def are_written(self, positions: Ints, is_wanted: Callable[[str], bool]) -> Mask:
        """`is_wanted` of each token as written. It is asked once for each distinct one."""
        forms, form_of_token = np.unique(self._text.forms_at(positions), return_inverse=True)
        return np.array([is_wanted(self._vocabulary[it]) for it in forms.tolist()], np.bool_).take(form_of_token)

    def roles_at(self, positions: Ints) -> Bytes:
        return self._postings.roles.at(positions)

    def pages_of(self, positions: Ints) -> Ints:
        return self.page_tokens.searchsorted(positions, "right") - 1

    def ends(self, positions: Ints) -> Ints:
        """The byte of the text after each token."""
        return self._text.ends(positions)

    def sizes(self, positions: Ints, width: int = 1) -> Ints:
        """The bytes from the start of each token to the end of so many."""
        text, settings = self._text, self._text.settings.value
        sizes = text.lengths(positions).astype(np.int64)
        for offset in range(1, width):
            sizes += settings.size.take(text.settings_at(positions + offset))
        return sizes

    def block_ends(self, blocks: Ints) -> Ints:
        """The position after each block's last."""
        return self._body.blocks.value.tokens.take(blocks + 1, mode="clip")

    def continue_block(self, positions: Ints) -> Mask:
        """Whether the token before each is in the same block."""
        return self._flags_at(positions) != STARTS_BLOCK

    def touch_previous(self, positions: Ints) -> Mask:
        return self._flags_at(positions) == TOUCHES_PREVIOUS

    def adjoin_next(self, positions: Ints) -> Mask:
        """Whether at most white space parts each token from the next, in one block."""
        return self._flags_at(positions + 1) & (TOUCHES_PREVIOUS | AFTER_SPACE) != 0

    def _flags_at(self, positions: Ints) -> Ints:
        return self._text.settings.value.flags.take(self._text.settings_at(positions))

    def _terms_of(self, words: Words) -> list[int] | Ints:
        if len(words) == 1:
            return [spelling >> VARIANT_BITS for spelling in self._lists.spellings_of(int(words[0])) if spelling >= 0]
        return self._lists.terms_of(np.arange(words.start, words.stop) if isinstance(words, range) else words)

    def _candidates(self, terms: list[int] | Ints, further: Ints) -> Ints:
        """Sorted: the positions of these terms' places, `further` ones, and others. One may come twice."""
        lists = self._lists
        found = list(map(lists.positions_of, terms)) if isinstance(terms, list) else [lists.positions_of_all(terms)]
        if len(terms) == 1 and not len(further):
            return found[0]
        joined = np.concatenate([*found, further], dtype=np.int32, casting="unsafe")
        # They are sorted list by list, and merging a few long runs beats sorting afresh.
        joined.sort(kind="stable" if len(terms) < _FEW_LISTS else None)
        return joined.astype(np.int64)

    def _are_of(self, words: Words, positions: Ints) -> Mask:
        found = self.words_at(positions)
        if len(words) == 1:
            return found == int(words[0])
        return (
            (found >= words.start) & (found < words.stop) if isinstance(words, range) else self._is_among(words)[found]
        )

    def _is_among(self, words: Words) -> Mask:
        """For each word of the vocabulary."""
        marked = np.zeros(len(self._vocabulary), bool)
        marked[slice(words.start, words.stop) if isinstance(words, range) else words] = True
        return marked

    def _marked(self, words: Words) -> Mask:
        """For each form, whether it is of one of the words."""
        return self._is_among(words).take(self._vocabulary.form_word.whole())

    def _count_content(self, words: range, positions: Ints) -> Ints:
        found = self.words_at(positions)
        kept = ((found >= words.start) & (found < words.stop)).nonzero()[0]
        found = found.take(kept[self.roles_at(positions.take(kept)) != TextRole.CHROME.value])
        return np.bincount(found.astype(np.intp) - words.start, minlength=len(words))
