"""Which words does a segment have, and how does its text write them?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scova.columns.checked import Checked
from scova.columns.compressed import narrowed
from scova.columns.strings import Strings
from scova.columns.types import Ints
from scova.text.fold import fold_all


@dataclass(frozen=True, eq=False, repr=False)
class StoredVocabulary:
    """One table of forms, laid out as `Strings` are. It begins with the folded words, sorted by code point.

    The forms that follow are those that differ from their word, such as `Tea`.
    """

    word_count: int
    data: Checked
    offsets: Checked
    # For each form, the words' own included.
    form_word: Checked

    def __len__(self) -> int:
        return self.word_count

    def __getitem__(self, form: int) -> str:
        start, end = self.offsets.pair(form)
        return str(self.data.between(start, end - 1).data, "utf-8")

    @cached_property
    def words(self) -> Strings:
        offsets = self.offsets.between(0, self.word_count + 1)
        return Strings(self.data.between(0, offsets.item(-1)), offsets)

    @cached_property
    def forms(self) -> Strings:
        return Strings(self.data.whole(), self.offsets.whole())


def build_vocabulary(written: Strings) -> tuple[StoredVocabulary, Ints]:
    """From distinct forms. Also gives each one's number in the vocabulary."""
    forms = written.tolist()
    folded = fold_all(forms)
    words = sorted(set(folded))
    numbers = dict(zip(words, range(len(words)), strict=True))
    word = np.fromiter(map(numbers.__getitem__, folded), np.int32, len(folded))
    others = np.flatnonzero(np.fromiter(map(str.__ne__, forms, folded), np.bool_, len(forms)))
    table = Strings.join([Strings.of(words), written.take(others)])
    form_word = narrowed(np.concatenate([np.arange(len(words)), word.take(others)]))
    word[others] = np.arange(len(words), len(table))
    return StoredVocabulary(len(words), Checked(table.data), Checked(table.offsets), Checked(form_word)), word
