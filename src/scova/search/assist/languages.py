"""Which words are real, and which are fillers, in the languages of a site's visitors?"""

from collections.abc import Iterator

from scova.index.snapshot import Snapshot
from scova.search.rewriting.fillers import SiteFillers
from scova.text.real_words import LISTED_LANGUAGES, is_compound, is_listed
from scova.text.stems import borrows_english
from scova.text.tokens import is_ideograph


def is_filler(snapshot: Snapshot, word: str) -> bool:
    return (word,) in snapshot.cached(SiteFillers).in_any_language


def is_real_word(snapshot: Snapshot, word: str) -> bool:
    """Whether a folded word is one of English or of the site's languages, or is made of two. The site may lack it."""
    if is_listed_word(snapshot, word) or any(is_compound(word, it) for it in _written_in(snapshot, word)):
        return True
    from scova.search.rewriting.compounds import SiteCompounds

    return bool(snapshot.cached(SiteCompounds).parts(word))


def is_listed_word(snapshot: Snapshot, word: str) -> bool:
    """The same without compounds, among which are typos such as `passward`."""
    if is_ideograph(word) or is_filler(snapshot, word):
        return True
    return any(is_listed(word, language) for language in _written_in(snapshot, word))


def has_word_list(snapshot: Snapshot, word: str) -> bool:
    """Whether there is a list for the language that the word is most likely in."""
    main = snapshot.cached(SiteFillers).languages[0]
    return main in LISTED_LANGUAGES or (word.isascii() and borrows_english(main))


def _written_in(snapshot: Snapshot, word: str) -> Iterator[str]:
    """So that no list is loaded for a word in another script."""
    for language in snapshot.cached(SiteFillers).languages if word.isalpha() else ():
        if word.isascii() != (language in ("ar", "fa", "ru")):
            yield language
