"""Which words of a query are fillers on this site? `comment` is one where the pages are French, and nowhere else."""

from functools import lru_cache

import numpy as np

from scova.columns.types import Ints
from scova.index.reader.languages import PageLanguages, language_counts
from scova.index.snapshot import Snapshot
from scova.text.fillers import Tokens, asking_words, fillers, openings
from scova.text.stems import COMPOUNDING, stem_language

# A stray page does not make its language the site's.
_MIN_SHARE = 0.02
_MAX_OPENING_WORDS = 12


class _Spoken:
    """What follows from a site's languages alone."""

    def __init__(self, spoken: tuple[str, ...]) -> None:
        self._spoken = spoken
        # The commonest first.
        self.languages = tuple(dict.fromkeys([*spoken, "en"]))
        self.compounding = tuple(dict.fromkeys(it for it in map(stem_language, spoken) if it in COMPOUNDING))
        self.maybe = frozenset().union(*map(fillers, spoken))
        self.asking = frozenset().union(*map(asking_words, spoken))
        self.in_any_language = self.maybe | fillers("en")
        self._asking_at_start = self.asking | asking_words("en") | {("i",), ("please",)}
        self._openings = frozenset().union(*map(openings, self.languages))
        self._first_words = {opening[:length] for opening in self._openings for length in (1, 2)}


_spoken_in = lru_cache(64)(_Spoken)


class SiteFillers(_Spoken):
    """Get it with `snapshot.cached(SiteFillers)`. Visitors are taken to ask in the pages' languages, or in English."""

    def __init__(self, snapshot: Snapshot) -> None:
        languages, counts = snapshot.shared(PageLanguages), dict(snapshot.cached(language_counts))
        self._codes, self._names = languages.codes, [name or "en" for name in languages.names]
        total, unknown = sum(counts.values()), counts.pop("", 0)
        counts["en"] = counts.get("en", 0) + unknown
        spoken = sorted([(-count, name) for name, count in counts.items() if count > _MIN_SHARE * total])
        vars(self).update(vars(_spoken_in(tuple([name for _, name in spoken]) or ("en",))))
        # Only then is it sure enough that a word typed in ASCII has no accented rival.
        self.is_english = self._spoken == ("en",) and 2 * unknown < total

    def is_filler(self, word: Tokens, pages: Ints) -> bool:
        """For one that is `maybe` a filler: is it one in the language of most of the `pages` that hold it?"""
        if len(self._spoken) == 1 or not "".join(word).isascii():
            return True
        listed = np.array([name in self._spoken and word in fillers(name) for name in self._names])
        return 2 * int(np.count_nonzero(listed.take(self._codes.take(pages)))) >= len(pages)

    def opening_length(self, words: list[Tokens]) -> int:
        """How many of the first words only open a question, as `how do I` and `where can I find` do."""
        length, asks = 0, False
        for at, word in enumerate(words[:_MAX_OPENING_WORDS]):
            if at > length:
                break
            if word in self._first_words and (end := self._end_of_opening(words, at)):
                length, asks = max(length, end), True
            elif word in self.in_any_language:
                length, asks = max(length, at + 1), asks or word in self._asking_at_start
        return length if asks and length > 1 else 0

    def _end_of_opening(self, words: list[Tokens], start: int) -> int:
        tokens: Tokens = ()
        for end, word in enumerate(words[start:_MAX_OPENING_WORDS], start + 1):
            if (tokens := tokens + word) in self._openings:
                return end
        return 0
