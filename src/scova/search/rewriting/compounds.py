"""Which parts has a compound that was typed? `Tabellenformat` also asks for pages with `Tabelle` and `Format`."""

from functools import lru_cache, partial

from scova.index.reader.all_segments import AllSegments
from scova.index.reader.terms import stored_word
from scova.index.snapshot import Snapshot
from scova.query.tree import Compound, Word
from scova.search.rewriting.fillers import SiteFillers
from scova.text.compounds import split

_REMEMBERED_WORDS = 4096


class SiteCompounds:
    """Get it with `snapshot.cached(SiteCompounds)`."""

    def __init__(self, snapshot: Snapshot) -> None:
        site = snapshot.cached(SiteFillers)
        pages_with = lru_cache(16 * _REMEMBERED_WORDS)(partial(_pages_with, snapshot.cached(AllSegments), site))
        self._splitters = [
            lru_cache(_REMEMBERED_WORDS)(partial(split, language=it, pages_with=pages_with)) for it in site.compounding
        ]

    def parts(self, word: str) -> tuple[str, ...]:
        return next(filter(None, (parts_of(word) for parts_of in self._splitters)), ())

    def apart(self, typed: Word) -> list[Compound]:
        """The choice of its parts, if it has any. It has the text that was typed."""
        parts = self.parts(typed.word)
        return [Compound(tuple(Word(part, part) for part in parts), parts, typed.text)] if parts else []


def _pages_with(index: AllSegments, site: SiteFillers, word: str) -> int:
    return 0 if (word,) in site.maybe else len(stored_word(index, word).pages)
