"""Which slips in a plain query are so sure that the respelt query is searched at once?

A word is never changed if the site has it in any spelling, in a file's name or in a synonym, if it is a real word, or
if it is only unfinished. In a name such as `pg_dump` or `os.path.join`, those rules are for the whole name.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scova.columns.types import Floats
from scova.errors import QueryError
from scova.index.reader.all_segments import AllSegments
from scova.index.reader.spellings import Spellings
from scova.index.snapshot import Snapshot
from scova.query.formulas import other_spelling
from scova.query.tree import And, Compound, Literal, Node, Phrase, Word
from scova.search.assist.file_names import is_in_a_name
from scova.search.assist.languages import has_word_list, is_filler, is_listed_word, is_real_word
from scova.search.assist.lexicon import as_written, lexicons, stand_in_a_row
from scova.search.assist.limits import QueryLimits
from scova.search.assist.suggest import MAX_CORRECTIONS, edits_away, named_words, two_words
from scova.search.retrievers.words.lookup import Lookup
from scova.search.retrievers.words.occurrences import find
from scova.search.rewriting import prefixes
from scova.search.rewriting.parsing import parse_in
from scova.search.rewriting.spellings import with_spellings
from scova.search.rewriting.synonyms import is_in_a_synonym
from scova.text.fold import fold
from scova.text.slips import COMMON_SLIP, slip_cost
from scova.text.tokens import is_ideograph, token_spans

_MAX_TERMS, _MAX_LETTERS, _MIN_LETTERS, _TWO_SLIPS_FROM = 40, 60, 3, 6
_NOT_DIGITS = re.compile(r"\D+")

# The dearest slips that are believed in a word of each length, up to the last. Nonsense is one odd slip away from some
# short word on any large site, and seldom near a long one.
_MAX_COSTS = (0.0, 0.0, 0.0, 3.0, 5.0, 6.5, 7.0, 7.5, 8.5, 9.5, 10.5, 11.5, 13.0)
# More is believed of a word that stands with the query's other words, and less of a short word that is a rare name.
_SUPPORTED_LETTERS, _RARE_NAME_LETTERS = 1, 1
_RARE_PAGES, _SHORT_LETTERS = 3, 5
_ACRONYM_LETTERS, _MIN_SHARE_IN_CAPITALS = 4, 0.1
# Without a word list, a real word that the site lacks cannot be told from a typo.
_UNLISTED_LETTERS = 2

# What a candidate gains, in the units of a slip's cost: by the logarithm of its pages, by sharing a page with all the
# other words, and by the logarithm of the times that it stands right beside one.
_PAGES_WORTH, _COMPANY_WORTH, _NEIGHBOUR_WORTH = 0.5, 5.0, 1.2
# A slip wins over a completion of the last word only if its word is on so many times as many pages.
_FAR_COMMONER = 10


class _Token(NamedTuple):
    word: str
    start: int
    end: int


class _Edit(NamedTuple):
    start: int
    end: int
    written: str


@dataclass(frozen=True, slots=True)
class _Candidate:
    word: str
    cost: float
    pages: int
    # The greatest share of the query's other words that one of its pages holds, and how many pages hold that.
    company: float = 0.0
    pages_in_company: int = 0


def correction(snapshot: Snapshot, text: str, refine: str = "", typing: bool = False) -> str | None:
    """The query respelt, or None if nothing in it is surely a slip.

    The words put in are on pages that pass the query's filters and those in `refine`. While someone is `typing`, the
    last word is left alone if it begins any other.
    """
    try:
        root = parse_in(snapshot, text, True).root
    except QueryError:
        return None
    terms = root.children if isinstance(root, And) else (root,) if root else ()
    if root is None or len(terms) > _MAX_TERMS:
        return None
    corrector = _Corrector(QueryLimits(snapshot, root, refine), text, terms, typing)
    corrected = text
    for start, end, written in sorted(corrector.edits(), reverse=True):
        corrected = corrected[:start] + written + corrected[end:]
    return corrected if corrected != text else None


class _Corrector:
    def __init__(self, limits: QueryLimits, text: str, terms: tuple[Node, ...], typing: bool) -> None:
        self._limits, self._snapshot, self._text, self._typing = limits, limits.snapshot, text, typing
        self._everywhere = self._snapshot.cached(lexicons)
        self._lookup = Lookup(self._snapshot.cached(AllSegments))
        self._rows = list(_rows(text, terms))
        # A term that has another spelling on the site has become a choice.
        self._in_doubt = set(with_spellings(self._snapshot, terms))
        self._tokens = [token for _, row in self._rows for token in row]

    def edits(self) -> list[_Edit]:
        """None at all if most of the unknown words are near nothing: the query is nonsense, or is from elsewhere."""
        rows = [row for term, row in self._rows if term in self._in_doubt and not self._is_being_typed(row)]
        unknown = [token for row in rows for token in row if self._is_unknown(token.word)]
        if len(unknown) > MAX_CORRECTIONS:
            return []
        edits = [edit for row in rows if len(row) > 1 and (edit := self._mended_name(row, unknown))]
        unmended = 0
        for token in unknown:
            if any(edit.start < token.end and token.start < edit.end for edit in edits):
                continue
            if edit := self._moved_space(token, edits) or self._mended_word(token):
                edits.append(edit)
            else:
                unmended += not is_real_word(self._snapshot, token.word)
        return edits if unmended < len(edits) or len(unknown) < len(self._tokens) else []

    def _is_unknown(self, word: str) -> bool:
        if len(self._lookup.word(word).pages) or not _may_be_mistyped(word):
            return False
        return not (is_in_a_synonym(self._snapshot, word) or is_in_a_name(self._snapshot, word))

    def _mended_name(self, row: list[_Token], unknown: list[_Token]) -> _Edit | None:
        """For words typed with no space: the cheapest slip without which they stand in a row on some page."""
        words, typed = [token.word for token in row], self._text[row[0].start : row[-1].end]
        if any(map(is_ideograph, words)) or stand_in_a_row(self._everywhere, words):
            return None
        if is_in_a_name(self._snapshot, typed.lower()) or all(is_in_a_synonym(self._snapshot, it) for it in words):
            return None
        scored = [
            (math.log(count) * _PAGES_WORTH - cost, other, at)
            for at, max_cost in self._doubted_pieces(row, typed, unknown)
            for other, count, cost in self._fitting(words, at, max_cost)
        ]
        for _, meant, at in sorted(scored, reverse=True):
            if row[at] in unknown or self._is_written_so(row, [*words[:at], meant, *words[at + 1 :]]):
                return self._edit(row[at], (meant,))
        for at in range(len(row) - 1):
            for pair in _with_gap_moved(words[at], words[at + 1]):
                if self._is_written_so(row, [*words[:at], *pair, *words[at + 2 :]]):
                    return self._regapped(row[at], row[at + 1], pair)
        return None

    def _is_written_so(self, row: list[_Token], words: list[str]) -> bool:
        """Whether the content has these words with the very marks that were typed between those of the row."""
        marks = ("", *(self._text[left.end : right.start] for left, right in pairwise(row)), "")
        name = Literal(tuple(words), marks, "")
        return any(it.in_content(find(it.segment, name, with_chrome=False).token).any() for it in self._limits.lexicons)

    def _doubted_pieces(self, row: list[_Token], typed: str, unknown: list[_Token]) -> list[tuple[int, float]]:
        """Which pieces of a name may be the slip, and at what cost. `well-paid` is prose, with real words."""
        is_code = "_" in typed or "." in typed or "::" in typed
        if strangers := [at for at, token in enumerate(row) if token in unknown]:
            letters = len(typed) if is_code else len(row[strangers[0]].word) + _SUPPORTED_LETTERS
            return [
                (at, COMMON_SLIP if is_real else _max_cost(letters))
                for at in strangers
                if not (is_real := is_listed_word(self._snapshot, row[at].word)) or is_code
            ]
        if "_" not in typed and typed.count(".") < 2:
            return []
        return [
            (at, COMMON_SLIP)
            for at, token in enumerate(row)
            if _may_be_mistyped(token.word) and ("_" in typed or not is_listed_word(self._snapshot, token.word))
        ]

    def _fitting(self, words: list[str], at: int, max_cost: float) -> Iterator[tuple[str, int, float]]:
        """The words near one piece that the content has in its place, how often, and at what cost."""
        counts: Counter[str] = Counter()
        for lexicon in self._limits.lexicons:
            counts.update(lexicon.between(words[:at], words[at + 1 :]))
        for edits in (1, 2) if len(words[at]) >= _TWO_SLIPS_FROM else (1,):
            for other, cost in _slips(words[at], edits, list(counts)):
                if cost <= max_cost and (len(other) > 1 or len(words[at]) > 1):
                    yield other, counts[other], cost

    def _moved_space(self, token: _Token, made: list[_Edit]) -> _Edit | None:
        """`gree ntea`: the space was typed one key early or late."""
        at = self._tokens.index(token)
        for first, second in pairwise(self._tokens[max(at - 1, 0) : at + 2]):
            if any(edit.start < second.end and first.start < edit.end for edit in made):
                continue
            if all(is_listed_word(self._snapshot, it.word) for it in (first, second)):
                continue
            for pair in _with_gap_moved(first.word, second.word):
                if self._text[first.end : second.start] == " " and self._times_side_by_side(*pair):
                    return self._regapped(first, second, pair)
        return None

    def _mended_word(self, token: _Token) -> _Edit | None:
        word = token.word
        if len(word) < _MIN_LETTERS or len(set(word)) == 1:
            return None
        # `lick()` is the name of a function, and no word of the language.
        is_real = is_listed_word(self._snapshot, word)
        if is_real and not self._text.startswith("()", token.end):
            return None
        best = self._likeliest(token, 1)
        if best is None and not is_real and (pair := two_words(self._snapshot, self._limits.lexicons, word)):
            return None if is_real_word(self._snapshot, word) else self._edit(token, pair)
        if best is None and len(word) >= _TWO_SLIPS_FROM and not is_real_word(self._snapshot, word):
            best = self._likeliest(token, 2)
        if best is None or (is_real and best.company < 1) or self._is_unfinished(token, best):
            return None
        return self._edit(token, (best.word,))

    def _likeliest(self, token: _Token, edits: int) -> _Candidate | None:
        """A word of the content, or else one from the names of files."""
        word, company = token.word, self._company(token)
        near = {other for lexicon in self._everywhere for other in lexicon.maybe_within(word, edits)}
        dearest = _max_cost(len(word) + _SUPPORTED_LETTERS)
        slips = [
            (other, cost)
            for other, cost in _slips(word, edits, sorted(near))
            if cost <= dearest and len(other) >= _MIN_LETTERS
        ]
        found = [it for other, cost in slips if (it := self._candidate(other, cost, company))]
        if not found:
            named = named_words(self._limits, word, edits)
            found = [_Candidate(other, cost, named[other]) for other, cost in _slips(word, edits, sorted(named))]
        believed = [candidate for candidate in found if self._is_believed(token, candidate)]
        if len(believed) < 2:
            return believed[0] if believed else None
        return max(believed, key=lambda candidate: self._score(token, candidate))

    def _company(self, token: _Token) -> Floats | None:
        """For each page, its share of the other words that tell anything; None if there are none."""
        words = {it.word for it in self._tokens if it != token and not is_filler(self._snapshot, it.word)}
        held = [pages for word in words if len(pages := self._lookup.word(word).pages)]
        return np.bincount(np.concatenate(held), minlength=self._lookup.index.size) / len(held) if held else None

    def _candidate(self, word: str, cost: float, company: Floats | None) -> _Candidate | None:
        """None unless a page that passes the filters has this very word."""
        pages = self._lookup.word(word).pages
        if self._limits.pages is not None:
            pages = pages[self._limits.pages.take(pages)]
        if not len(pages) or not any(len(lexicon.places(word)) for lexicon in self._limits.lexicons):
            return None
        if company is None:
            return _Candidate(word, cost, len(pages))
        shares = company.take(pages)
        return _Candidate(word, cost, len(pages), float(shares.max()), int(np.count_nonzero(shares == shares.max())))

    def _is_believed(self, token: _Token, candidate: _Candidate) -> bool:
        letters, is_rare = min(len(token.word), len(candidate.word)), candidate.pages < _RARE_PAGES
        if len(token.word) <= _ACRONYM_LETTERS and self._is_another_acronym(token, candidate.word):
            return False
        if candidate.company == 1:
            letters += _SUPPORTED_LETTERS
        elif letters <= _SHORT_LETTERS and is_rare and not is_listed_word(self._snapshot, candidate.word):
            if sum(len(lexicon.places(candidate.word)) for lexicon in self._limits.lexicons) == 1:
                return False
            letters -= _RARE_NAME_LETTERS
        letters -= 0 if has_word_list(self._snapshot, token.word) else _UNLISTED_LETTERS
        return candidate.cost <= _max_cost(letters)

    def _is_another_acronym(self, token: _Token, word: str) -> bool:
        """`NEF` is no slip for `net`, unless the site often writes that in capitals too."""
        if not self._text[token.start : token.end].isupper() or (len(self._tokens) > 1 and self._text.isupper()):
            return False
        forms = [form for lexicon in self._limits.lexicons for form in lexicon.forms(word)]
        return sum(map(str.isupper, forms)) < _MIN_SHARE_IN_CAPITALS * len(forms)

    def _score(self, token: _Token, candidate: _Candidate) -> float:
        at, word = self._tokens.index(token), candidate.word
        pairs = [(it.word, word) for it in self._tokens[:at][-1:]] + [
            (word, it.word) for it in self._tokens[at + 1 :][:1]
        ]
        return (
            _PAGES_WORTH * math.log(candidate.pages_in_company or candidate.pages)
            + _COMPANY_WORTH * candidate.company
            + _NEIGHBOUR_WORTH * math.log1p(sum(self._times_side_by_side(*pair) for pair in pairs))
            - candidate.cost
        )

    def _times_side_by_side(self, first: str, second: str) -> int:
        holders = self._snapshot.cached(Spellings).apart(first + second)
        numbers = {number for number, pair, _ in holders if pair == (first, second)}
        return sum(len(self._limits.lexicons[number].row_places((first, second))) for number in numbers)

    def _is_being_typed(self, row: list[_Token]) -> bool:
        if not self._typing or row[-1].end < len(self._text):
            return False
        words = [token.word for token in self._tokens]
        return bool(prefixes.completions(self._limits, words[: -len(row)], words[-len(row) :]))

    def _is_unfinished(self, token: _Token, best: _Candidate) -> bool:
        """Whether the last word is better completed than corrected."""
        if token != self._tokens[-1] or len(self._rows[-1][1]) > 1:
            return False
        before = [it.word for it in self._tokens[:-1]]
        endings = prefixes.finishings(self._limits, before, [token.word])
        return any(_FAR_COMMONER * len(self._lookup.word(ending).pages) > best.pages for ending in endings)

    def _edit(self, token: _Token, meant: Sequence[str]) -> _Edit:
        typed = self._text[token.start : token.end]
        return _Edit(token.start, token.end, " ".join(as_written(self._limits.lexicons, it, typed) for it in meant))

    def _regapped(self, first: _Token, second: _Token, pair: tuple[str, str]) -> _Edit:
        left, right = self._edit(first, pair[:1]), self._edit(second, pair[1:])
        return _Edit(first.start, second.end, left.written + self._text[first.end : second.start] + right.written)


def _rows(text: str, terms: Sequence[Node]) -> Iterator[tuple[Node, list[_Token]]]:
    """Each term that seeks words, and where those stand in the text."""
    tokens = [_Token(fold(text[start:end]), start, end) for start, end in token_spans(text)]
    words, searched_from = tuple(token.word for token in tokens), 0
    for term in terms:
        if isinstance(term, Word | Phrase | Literal | Compound) and term.words:
            for at in range(searched_from, len(tokens)):
                in_a_filter = text.endswith(":", 0, tokens[at].start)
                if words[at : at + len(term.words)] == term.words and not in_a_filter:
                    searched_from = at + len(term.words)
                    yield term, tokens[at:searched_from]
                    break


def _may_be_mistyped(word: str) -> bool:
    """A number or a formula one slip away is another one."""
    if word.isdigit() or len(word) > _MAX_LETTERS or is_ideograph(word):
        return False
    return other_spelling(Word(word, word)) is None


def _slips(typed: str, edits: int, words: list[str]) -> list[tuple[str, float]]:
    """The words so many edits away, with their costs. `cs102` is no slip for `cs101`."""
    digits = _NOT_DIGITS.sub("", typed)
    near = [word for word in edits_away(edits, typed, words) if _NOT_DIGITS.sub("", word) == digits]
    return [(word, slip_cost(typed, word)) for word in near]


def _max_cost(letters: int) -> float:
    return _MAX_COSTS[min(max(letters, 0), len(_MAX_COSTS) - 1)]


def _with_gap_moved(first: str, second: str) -> list[tuple[str, str]]:
    pairs = (first + second[0], second[1:]), (first[:-1], first[-1] + second)
    return [pair for pair in pairs if all(pair)]
