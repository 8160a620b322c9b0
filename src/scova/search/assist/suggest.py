"""What did the visitor mean, where a word is on no page and in no file's name?"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from scova.errors import QueryError
from scova.index.reader.spellings import Spellings
from scova.index.snapshot import Snapshot
from scova.query.formulas import other_spelling
from scova.query.parser import parse
from scova.query.tree import Compound, Element, Literal, Node, Phrase, Word, walk
from scova.search.assist.file_names import is_in_a_name, words_near
from scova.search.assist.lexicon import Lexicon, as_written, lexicons
from scova.search.assist.limits import QueryLimits
from scova.search.rewriting.parsing import more_filters
from scova.search.rewriting.synonyms import is_in_a_synonym
from scova.text.fold import fold
from scova.text.slips import slip_cost
from scova.text.tokens import token_spans

# A query with more unknown words than this was pasted from elsewhere, not mistyped.
MAX_CORRECTIONS = 5
_MAX_WORDS = 40
_CORRECTABLE = re.compile(r"(?!\d+\Z).{3,60}")
_TWO_EDITS_FROM = 6


def suggestion(snapshot: Snapshot, text: str, refine: str = "") -> str | None:
    """The query with its unknown words replaced by the likeliest that the index holds; None if there are none.

    `refine` holds filters that were chosen apart from the text.
    """
    found = snapshot.cached(lexicons)
    try:
        query = parse(text, more_filters=snapshot.cached(more_filters))
    except QueryError:
        return None
    if query.root is None:
        return None
    words = _sought_words(query.root)
    unknown = [word for word in words[:_MAX_WORDS] if not any(lexicon.finds(word) for lexicon in found)]
    if query.everywhere or any(isinstance(node, Element) for node in walk(query.root)):
        unknown = [word for word in unknown if all(lexicon.number(word) is None for lexicon in found)]
    unknown = [word for word in unknown if not is_in_a_synonym(snapshot, word) and not is_in_a_name(snapshot, word)]
    if len(unknown) > MAX_CORRECTIONS:
        return None
    limits = QueryLimits(snapshot, query.root, refine)
    corrections = {word: _in_its_row(limits.lexicons, query.root, word) or _meant(limits, word) for word in unknown}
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
        return len(lexicon.row_places([other if it == word else it for it in row]))

    return _likeliest(word, _counts(found, word, 1, count) or _counts(found, word, 2, count))


def _meant(limits: QueryLimits, word: str) -> tuple[str, ...]:
    """One slip is likelier than a missing space, and that than two slips."""
    return _nearest(limits, word, 1) or two_words(limits.snapshot, limits.lexicons, word) or _nearest(limits, word, 2)


def _nearest(limits: QueryLimits, word: str, edits: int) -> tuple[str, ...]:
    """A word of the content, or else one from the names of files."""
    counts = _counts(limits.lexicons, word, edits, lambda lexicon, other: len(lexicon.places(other)))
    if not counts and _allows(word, edits):
        counts = named_words(limits, word, edits)
    return _likeliest(word, counts)


def named_words(limits: QueryLimits, word: str, edits: int) -> Counter[str]:
    """The words of file names that are so many edits away, and how many names hold each."""
    named = words_near(limits.snapshot, word, edits)
    return Counter({other: named[other] for other in edits_away(edits, word, named) if limits.allow_name(other)})


def _counts(found: list[Lexicon], word: str, edits: int, count: Callable[[Lexicon, str], int]) -> Counter[str]:
    """The words so many edits away, with their counts where those are not 0."""
    counts: Counter[str] = Counter()
    for lexicon in found if _allows(word, edits) else ():
        for other in edits_away(edits, word, lexicon.maybe_within(word, edits)):
            counts[other] += count(lexicon, other)
    return +counts


def _allows(word: str, edits: int) -> bool:
    return edits == 1 or len(word) >= _TWO_EDITS_FROM


def edits_away(edits: int, word: str, others: Iterable[str]) -> list[str]:
    from rapidfuzz.distance.OSA import distance

    return [other for other in others if distance(word, other, score_cutoff=edits) == edits]


def _likeliest(word: str, counts: Mapping[str, int]) -> tuple[str, ...]:
    return (max(sorted(counts), key=lambda other: math.log(counts[other]) - slip_cost(word, other)),) if counts else ()


def two_words(snapshot: Snapshot, found: list[Lexicon], word: str) -> tuple[str, ...]:
    """The commonest cut into two words that stand side by side on some page."""
    counts: Counter[tuple[str, ...]] = Counter()
    for number, pair in {(number, pair) for number, pair, _ in snapshot.cached(Spellings).apart(word)}:
        counts[pair] += len(found[number].row_places(pair)) if min(map(len, pair)) > 1 else 0
    return max(sorted(+counts), key=counts.__getitem__, default=())
