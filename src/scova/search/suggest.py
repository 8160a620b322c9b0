"""What did the visitor mean, where a word is on no page and in no file's name?"""

import re

import numpy as np

from scova.errors import QueryError
from scova.indexes.snapshot import Snapshot
from scova.query.formulas import other_spelling
from scova.query.parser import parse
from scova.query.tree import Compound, Element, Literal, Node, Phrase, Word, walk
from scova.search.file_names import is_in_a_name, words_near
from scova.search.lexicon import Lexicon, as_written, lexicons
from scova.search.synonyms import has_synonyms
from scova.text.fold import fold
from scova.text.tokens import token_spans

# A query with more unknown words than this was pasted from elsewhere, not mistyped.
MAX_CORRECTIONS = 5
_MAX_WORDS = 40
_CORRECTABLE = re.compile(r"(?!\d+\Z).{3,60}")
_TWO_EDITS_FROM = 6


def suggestion(snapshot: Snapshot, text: str) -> str | None:
    """The query with its unknown words replaced by the likeliest that the index holds; None if there are none."""
    found = snapshot.cached(lexicons)
    try:
        query = parse(text)
    except QueryError:
        return None
    if query.root is None:
        return None
    words = _sought_words(query.root)
    unknown = [word for word in words[:_MAX_WORDS] if not any(lexicon.finds(word) for lexicon in found)]
    if query.everywhere or any(isinstance(node, Element) for node in walk(query.root)):
        unknown = [word for word in unknown if all(lexicon.number(word) is None for lexicon in found)]
    unknown = [word for word in unknown if not has_synonyms(snapshot, word) and not is_in_a_name(snapshot, word)]
    if len(unknown) > MAX_CORRECTIONS:
        return None
    corrections = {word: meant for word in unknown if (meant := _meant(snapshot, found, word))}
    corrected = text
    for start, end in reversed(token_spans(text) if corrections else []):
        typed = text[start:end]
        if meant := corrections.get(fold(typed), ()):
            corrected = corrected[:start] + " ".join(as_written(found, it, typed) for it in meant) + corrected[end:]
    return corrected if corrected != text else None


def _sought_words(root: Node) -> list[str]:
    texts = (node for node in walk(root, excluded=False) if isinstance(node, Word | Phrase | Literal | Compound))
    words = dict.fromkeys(word for node in texts for word in node.words if _CORRECTABLE.fullmatch(word))
    # A formula one slip away is another substance.
    return [word for word in words if other_spelling(Word(word, word)) is None]


def _meant(snapshot: Snapshot, found: list[Lexicon], word: str) -> tuple[str, ...]:
    """One slip is likelier than a missing space, and that than two slips."""
    return _nearest(snapshot, found, word, 1) or _two_words(found, word) or _nearest(snapshot, found, word, 2)


def _nearest(snapshot: Snapshot, found: list[Lexicon], word: str, edits: int) -> tuple[str, ...]:
    """A word of the content, or else one from the names of files."""
    if edits > 1 and len(word) < _TWO_EDITS_FROM:
        return ()
    from rapidfuzz.distance.OSA import distance

    def is_near(other: str) -> bool:
        return distance(word, other, score_cutoff=edits) == edits

    counts: dict[str, int] = {}
    for lexicon in found:
        for other in filter(is_near, lexicon.maybe_within(word, edits)):
            if count := len(lexicon.places(other)):
                counts[other] = counts.get(other, 0) + count
    counts = counts or {other: count for other, count in words_near(snapshot, word, edits).items() if is_near(other)}
    return (max(sorted(counts), key=lambda other: counts[other] * _likelihood(word, other)),) if counts else ()


def _likelihood(typed: str, meant: str) -> int:
    """People seldom miss the first letter; they often swap, double or leave out letters."""
    return (
        (8 if typed[0] == meant[0] else 1)
        * (8 if set(typed) == set(meant) else 1)
        * (3 if len(meant) > len(typed) else 1)
    )


def _two_words(found: list[Lexicon], word: str) -> tuple[str, ...]:
    """The commonest cut into two words that stand side by side on some page."""
    best: tuple[int, tuple[str, ...]] = (0, ())
    for cut in range(2, len(word) - 1):
        left, right = word[:cut], word[cut:]
        both = [lexicon for lexicon in found if lexicon.number(left) is not None and lexicon.number(right) is not None]
        count = sum(int(np.isin(lexicon.places(left) + 1, lexicon.places(right)).sum()) for lexicon in both)
        best = max(best, (count, (left, right))) if count else best
    return best[1]
