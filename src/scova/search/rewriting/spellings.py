"""How else does the site write a word or a code: joined, spaced, hyphenated or the American way?"""

import re
from collections.abc import Sequence
from itertools import pairwise

from scova.index.reader.spellings import Spellings
from scova.index.snapshot import Snapshot
from scova.query.tree import And, Compound, Literal, Node, Or, Phrase, Word
from scova.search.assist.languages import is_filler
from scova.search.assist.lexicon import Lexicon, lexicons, stand_in_a_row
from scova.search.retrievers.words.occurrences import find
from scova.search.rewriting.fillers import SiteFillers
from scova.search.rewriting.prefixes import with_completions
from scova.text.fold import fold_all
from scova.text.real_words import MAY_BE_BRITISH, american_spelling
from scova.text.tokens import is_ideograph, split_tokens

# Besides fillers: words that stand before or after any other, so that what the two spell is chance.
_NO_FIRST_PART = frozenset({"all", "co", "go", "he", "her", "him", "his", "less", "may", "no", "not", "one", "re"})
_NO_SECOND_PART = frozenset({"able", "age", "all", "ant", "he", "her", "his", "ion", "less", "let", "no", "not", "one"})
# These fillers do end a word, after a verb: `log in`, `add on`.
_PARTICLES = frozenset({"in", "on"})
# Shorter numbers with a hyphen between them are a range or a date, and not one code.
_MIN_CODE_DIGITS = 7
_HYPHENS = re.compile("[-‐‑]")
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")


def expand(snapshot: Snapshot, root: Node, typing: bool = False, refine: str = "") -> Node:
    """A plain query's root with choices added, or the same object if there are none.

    A choice is an `Or` whose first child is what was typed: one term, or an `And` of two words. The others are other
    spellings, and for the last word its completions, as `prefixes` describes. `refine` holds further filters.
    """
    terms = root.children if type(root) is And and not root.written else (root,)
    chosen = with_completions(snapshot, with_spellings(snapshot, terms), typing, refine)
    if chosen is terms:
        return root
    return chosen[0] if len(chosen) == 1 else And(chosen)


def with_spellings(snapshot: Snapshot, terms: tuple[Node, ...]) -> tuple[Node, ...]:
    """The terms with choices for their other spellings, or the same object if there are none."""
    chosen: list[Node] = []
    changed, at, splits = False, 0, snapshot.cached(SiteFillers).compounding
    while at < len(terms):
        term, following = terms[at], terms[at + 1] if at + 1 < len(terms) else None
        if type(term) is Word and type(following) is Word and (joined := _joined(snapshot, term.word, following.word)):
            chosen.append(Or((And((term, following)), joined)))
            changed, at = True, at + 2
            continue
        others = (
            (_apart(snapshot, term.word) or _american(snapshot, term.word))
            if type(term) is Word
            else _regrouped(snapshot, term)
        )
        parts = _parts(snapshot, term) if splits and type(term) is Word else []
        chosen.append(Or((term, *others, *parts)) if others or parts else term)
        changed, at = changed or chosen[-1] is not term, at + 1
    return tuple(chosen) if changed else terms


def _joined(snapshot: Snapshot, first: str, second: str) -> Word | None:
    """The one word that two typed with a space also stand for."""
    pair, whole = (first, second), first + second
    if not snapshot.cached(Spellings).whole(whole):
        return None
    is_one_word = _is_one_word(snapshot, pair, hyphenated=False) or _hyphenated(pair) in _apart(snapshot, whole)
    return Word(whole, whole) if is_one_word and _holds(snapshot, whole) else None


def _regrouped(snapshot: Snapshot, term: Node) -> list[Word | Phrase | Literal]:
    """The other spellings of a term that was typed in pieces, such as `Wi-Fi` or `Node.js`."""
    if not isinstance(term, Phrase | Compound) or (isinstance(term, Phrase) and term.quoted):
        return []
    words, whole = term.words, "".join(term.words)
    if any(map(is_ideograph, words)):
        return _twins(snapshot, term)
    if not _is_one_word(snapshot, words, bool(_HYPHENS.search(term.text))):
        return []
    apart = [other for other in _apart(snapshot, whole) if other.words != words]
    return [Word(whole, whole), *apart] if _holds(snapshot, whole) else apart


def _twins(snapshot: Snapshot, typed: Phrase | Compound) -> list[Word | Phrase | Literal]:
    from scova.text.variants import twin_spellings

    twins = (Phrase(tuple(fold_all(split_tokens(it))), it, quoted=False) for it in twin_spellings(typed.text))
    return [twin for twin in twins if stand_in_a_row(snapshot.cached(lexicons), twin.words)]


def _parts(snapshot: Snapshot, typed: Word) -> list[Compound]:
    from scova.search.rewriting.compounds import SiteCompounds

    return snapshot.cached(SiteCompounds).apart(typed)


def _american(snapshot: Snapshot, word: str) -> list[Word | Phrase | Literal]:
    """`color` for `colour`, on a site that has only that."""
    if not MAY_BE_BRITISH.search(word) or snapshot.cached(Spellings).count_pages(word, 1):
        return []
    american = american_spelling(word)
    if american and any(lexicon.finds(american) for lexicon in snapshot.cached(lexicons)):
        return [Word(american, american)]
    return []


def _holds(snapshot: Snapshot, word: str) -> bool:
    found = snapshot.cached(lexicons)
    return any(len(found[number].places(word)) for number in snapshot.cached(Spellings).whole(word))


def _apart(snapshot: Snapshot, word: str) -> list[Word | Phrase | Literal]:
    """The ways in which the content writes a word in pieces."""
    spellings, found = snapshot.cached(Spellings), snapshot.cached(lexicons)
    nodes: dict[tuple[str, ...], Phrase | Literal] = {}
    for number, pair, hyphenated in spellings.apart(word):
        if pair not in nodes and (node := _in_content(snapshot, found[number], pair, hyphenated)):
            nodes[pair] = node
    if not word.isalpha() and len(pieces := tuple(_LETTERS_OR_DIGITS.findall(word))) > 2:
        holders = {number for number, _, _ in spellings.apart(pieces[0] + pieces[1])}
        if stand_in_a_row([found[number] for number in holders], pieces):
            nodes[pieces] = _spaced(pieces)
    return [nodes[pieces] for pieces in sorted(nodes)] if nodes else []


def _in_content(
    snapshot: Snapshot, lexicon: Lexicon, pair: tuple[str, str], hyphenated: bool
) -> Phrase | Literal | None:
    """What finds the pair, if the segment has it as one word. `on-line` is one, though `on line` need not be."""
    if _is_one_word(snapshot, pair, hyphenated=False):
        return _spaced(pair) if len(lexicon.row_places(pair)) else None
    if hyphenated and _is_one_word(snapshot, pair, hyphenated=True):
        node = _hyphenated(pair)
        return node if lexicon.in_content(find(lexicon.segment, node, with_chrome=False).token).any() else None
    return None


def _is_one_word(snapshot: Snapshot, pieces: Sequence[str], hyphenated: bool) -> bool:
    """Whether pieces in a row mean what they spell when joined. `in to` and `not able` do not."""
    first, last = pieces[0], pieces[-1]
    if all(piece.isdigit() for piece in pieces):
        return hyphenated and sum(map(len, pieces)) >= _MIN_CODE_DIGITS
    if hyphenated:
        return True
    if any(one[-1].isdigit() and other[0].isdigit() for one, other in pairwise(pieces)):
        return False
    is_code = first[-1].isdigit() or last[0].isdigit()
    if not is_code and (len(first) == 1 or len(last) == 1):
        return False
    if first in _NO_FIRST_PART or last in _NO_SECOND_PART or is_filler(snapshot, first):
        return False
    return (last in _PARTICLES and len(first) > 2 and not is_code) or not is_filler(snapshot, last)


def _spaced(pieces: tuple[str, ...]) -> Phrase:
    return Phrase(pieces, " ".join(pieces), quoted=False)


def _hyphenated(pair: tuple[str, str]) -> Literal:
    return Literal(pair, ("", "-", ""), "-".join(pair))
