"""What did the visitor mean, where a word is on no page and in no file's name?"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from scova.errors import QueryError
from scova.index.snapshot import Snapshot
from scova.query.formulas import other_spelling
from scova.query.parser import parse
from scova.query.tree import Compound, Element, Literal, Node, Phrase, Word, walk
from scova.search.assist.file_names import is_in_a_name, words_near
from scova.search.assist.lexicon import Lexicon, as_written, lexicons
from scova.search.retrievers.words.occurrences import find
from scova.search.rewriting.synonyms import has_synonyms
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
    corrections = {word: _in_its_row(found, query.root, word) or _meant(snapshot, found, word) for word in unknown}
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


def _in_its_row(found: list[Lexicon], root: Node, word: str) -> tuple[str, ...]:
    """For a word of a phrase or of a name such as `open_fiel`: the nearest with which that stands on some page."""
    rows = (node.words for node in walk(root, excluded=False) if isinstance(node, Phrase | Literal))
    row = next((words for words in rows if word in words and len(words) > 1), None)
    if row is None:
        return ()

    def count(lexicon: Lexicon, other: str) -> int:
        mended = tuple(other if it == word else it for it in row)
        return int(lexicon.in_content(find(lexicon.segment, Phrase(mended, "")).token).sum())

    return _likeliest(word, _counts(found, word, 1, count) or _counts(found, word, 2, count))


def _meant(snapshot: Snapshot, found: list[Lexicon], word: str) -> tuple[str, ...]:
    """One slip is likelier than a missing space, and that than two slips."""
    return _nearest(snapshot, found, word, 1) or _two_words(found, word) or _nearest(snapshot, found, word, 2)


def _nearest(snapshot: Snapshot, found: list[Lexicon], word: str, edits: int) -> tuple[str, ...]:
    """A word of the content, or else one from the names of files."""
    counts = _counts(found, word, edits, lambda lexicon, other: len(lexicon.places(other)))
    if not counts and _allows(word, edits):
        named = words_near(snapshot, word, edits)
        counts.update({other: named[other] for other in _exactly(edits, word, named)})
    return _likeliest(word, counts)


def _counts(found: list[Lexicon], word: str, edits: int, count: Callable[[Lexicon, str], int]) -> Counter[str]:
    """The words so many edits away, with their counts where those are not 0."""
    counts: Counter[str] = Counter()
    for lexicon in found if _allows(word, edits) else ():
        for other in _exactly(edits, word, lexicon.maybe_within(word, edits)):
            counts[other] += count(lexicon, other)
    return +counts


def _allows(word: str, edits: int) -> bool:
    return edits == 1 or len(word) >= _TWO_EDITS_FROM


def _exactly(edits: int, word: str, others: Iterable[str]) -> list[str]:
    from rapidfuzz.distance.OSA import distance

    return [other for other in others if distance(word, other, score_cutoff=edits) == edits]


def _likeliest(word: str, counts: Mapping[str, int]) -> tuple[str, ...]:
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
