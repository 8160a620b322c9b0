"""Which dictionary splits a snapshot's queries in scripts without spaces?"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from scova.index.snapshot import Snapshot
from scova.search.assist.lexicon import lexicons
from scova.store.lists.words import user_dictionary
from scova.text.dictionary import MAX_WORD_TOKENS, Dictionary, LoadDictionary


def dictionary(snapshot: Snapshot) -> LoadDictionary:
    """For `parse`. The owner's list is looked at only if the query turns out to need it."""
    return partial(_of_site, snapshot)


def _of_site(snapshot: Snapshot) -> Dictionary:
    return user_dictionary(snapshot.folder).with_site(partial(_count_runs, snapshot))


def _count_runs(snapshot: Snapshot, tokens: Sequence[str]) -> list[list[int]]:
    """As `dictionary.CountRuns` says, in the content of live pages."""
    counts = np.zeros((len(tokens), MAX_WORD_TOKENS + 1), np.int64)
    for lexicon in snapshot.cached(lexicons):
        positions, numbers = lexicon.positions, list(map(lexicon.number, tokens))
        for start in range(len(tokens) - 1):
            last = lexicon.row_places(tokens[start : start + 2]) + 1
            counts[start, 2] += len(last)
            for length, number in enumerate(numbers[start + 2 : start + MAX_WORD_TOKENS], 3):
                if number is None or not len(last := last[last + 1 < positions.token_count] + 1):
                    break
                last = last[positions.words_at(last) == number]
                counts[start, length] += len(last)
    return counts.tolist()
