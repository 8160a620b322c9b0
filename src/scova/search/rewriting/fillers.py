"""Which words of a query are fillers on this site? `comment` is one where the pages are French, and nowhere else."""

from collections import Counter

import numpy as np

from scova.columns.types import Ints
from scova.index.reader.all_segments import AllSegments, join_labels
from scova.index.snapshot import Snapshot
from scova.text.fillers import Tokens, asking_words, fillers, openings
from scova.text.stems import COMPOUNDING, stem_language

# A stray page does not make its language the site's.
_MIN_SHARE = 0.02
_MAX_OPENING_WORDS = 12


class SiteFillers:
    """Get it with `snapshot.cached(SiteFillers)`. Visitors are taken to ask in the pages' languages, or in English."""

    def __init__(self, snapshot: Snapshot) -> None:
        languages = join_labels([segment.facts.labels["language"] for segment in snapshot.segments])
        self._codes, self._names = languages.codes, [name or "en" for name in languages.names]
        counts: Counter[str] = Counter()
        for code, count in enumerate(np.bincount(self._codes.take(snapshot.cached(AllSegments).all_pages)).tolist()):
            counts[self._names[code]] += count
        self._spoken = [name for name, count in counts.most_common() if count > _MIN_SHARE * counts.total()] or ["en"]
        # The commonest first.
        self.languages = tuple(dict.fromkeys([*self._spoken, "en"]))
        self.compounding = tuple(dict.fromkeys(it for it in map(stem_language, self._spoken) if it in COMPOUNDING))
        # Only then is it sure enough that a word typed in ASCII has no accented rival.
        unknown = int(np.count_nonzero(self._codes == languages.names.index(""))) if "" in languages.names else 0
        self.is_english = self._spoken == ["en"] and 2 * unknown < len(self._codes)
        self.maybe = frozenset().union(*map(fillers, self._spoken))
        self.asking = frozenset().union(*map(asking_words, self._spoken))
        self.in_any_language = self.maybe | fillers("en")
        self._asking_at_start = self.asking | asking_words("en") | {("i",), ("please",)}
        self._openings = frozenset().union(*map(openings, self.languages))
        self._first_words = {opening[:length] for opening in self._openings for length in (1, 2)}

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
