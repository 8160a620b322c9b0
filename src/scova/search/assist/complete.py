"""How might the visitor's last word end?

Completions are words of the content, the commonest first. After other words, only those count that share a page with
them, and those that follow them directly come first. Words from the names of files fill any room that is left.
Only pages and files that pass the query's filters lend words.
"""

import re
from collections import Counter
from itertools import accumulate

import numpy as np

from scova.errors import QueryError
from scova.index.snapshot import Snapshot
from scova.query.parser import parse
from scova.query.tree import And, Compound, Element, Literal, Node, Or, Phrase, Title, Word
from scova.search.assist.endings import CONTEXT_WORDS, commonest_first, likeliest_endings, row_ends
from scova.search.assist.file_names import some_names
from scova.search.assist.lexicon import Lexicon, as_written
from scova.search.assist.limits import QueryLimits
from scova.search.rewriting.parsing import more_filters, parse_in
from scova.store.lists.words import user_dictionary
from scova.text.dictionary import UNSPACED, split
from scova.text.fold import fold, fold_all, fold_text
from scova.text.tokens import is_ideograph, split_tokens, token_spans

MAX_COMPLETIONS = 100
MAX_TYPED_CHARACTERS = 300

# Chinese and Japanese are completed from the text that follows the last few characters typed, at so many places.
_LAST_CHARACTERS, _FOLLOWING_CHARACTERS, _SAMPLED_PLACES = 6, 5, 200
_FINISHING_WEIGHT = 50
# Names are searched by substring, which is slow for less than this.
_MIN_NAME_BYTES, _SAMPLED_NAMES = 3, 100
_LETTERS = re.compile(rf"[^\W_{UNSPACED}]+")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}\uff9e\uff9f]+")


def completions(snapshot: Snapshot, typed: str, limit: int = 8, refine: str = "") -> list[str]:
    """Whole queries that go on from `typed`, best first. A filter's value or a finished word has none.

    `refine` holds filters that were chosen apart from the text.
    """
    spans = token_spans(typed) if len(typed) <= MAX_TYPED_CHARACTERS else []
    if not spans or spans[-1][1] != len(typed) or limit < 1:
        return []
    try:
        root = parse(typed, more_filters=snapshot.cached(more_filters)).root
    except QueryError:
        return []
    words, start, limit = _required_words(root), spans[-1][0], min(limit, MAX_COMPLETIONS)
    last = typed[start:]
    if root is None or not words or words[-1] != fold(last):
        return []
    if refine and (refinement := parse_in(snapshot, refine).root):
        root = And((root, refinement))
    if is_ideograph(last):
        return _distinct([typed + ending for ending in _unspaced_endings(snapshot, typed, root, words, limit)])
    found = QueryLimits(snapshot, root).lexicons
    endings = likeliest_endings(found, words, _words_in_a_row(typed, spans), limit)
    offered = [typed[:start] + as_written(found, word, last) for word in endings]
    if len(offered) < limit:
        offered += _from_names(snapshot, typed, root)
    return _distinct(offered)[:limit]


def _from_names(snapshot: Snapshot, typed: str, root: Node) -> list[str]:
    """Complete the last run of letters from the names of the files that the query finds."""
    last = _LETTERS.findall(typed)[-1:]
    if not last or not typed.endswith(last[0]) or len(last[0].encode()) < _MIN_NAME_BYTES:
        return []
    prefix, counts = fold_text(last[0]), Counter[str]()
    for name in some_names(snapshot, root, _SAMPLED_NAMES):
        counts.update({run.lower() for run in _LETTERS.findall(name) if fold_text(run).startswith(prefix)})
    return [typed.removesuffix(last[0]) + run for run in commonest_first(counts, MAX_COMPLETIONS)]


def _distinct(queries: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for query in queries:
        first.setdefault(fold_text(query), query)
    return list(first.values())


def _words_in_a_row(typed: str, spans: list[tuple[int, int]]) -> int:
    """How many words are tied to the last, by an open quote or by having no space between them."""
    start = typed.rfind('"') if typed.count('"') % 2 else typed.rfind(" ")
    return sum(start < first for first, _ in spans[:-1])


def _required_words(node: Node | None) -> list[str]:
    """The words that a hit must hold, in order; of a choice, those of the last branch."""
    match node:
        case Word() | Phrase() | Literal() | Compound():
            return list(node.words)
        case And(children):
            return [word for child in children for word in _required_words(child)]
        case Or(children):
            return _required_words(children[-1])
        case Title(child) | Element(_, child):
            return _required_words(child)
    return []


def _unspaced_endings(snapshot: Snapshot, typed: str, root: Node, words: list[str], limit: int) -> list[str]:
    """What completes the word that the typed characters end in, or else the word that comes next."""
    run = _UNSPACED_RUN.match(typed[::-1])
    ending = "".join(split_tokens(run[0][::-1] if run else "")[-_LAST_CHARACTERS:])
    sought = fold_all(split_tokens(ending))
    following: Counter[str] = Counter()
    for lexicon in QueryLimits(snapshot, root).lexicons if sought else []:
        following.update(_following_text(lexicon, sought, words[-len(sought) - CONTEXT_WORDS :]))
    endings = _next_words(snapshot, ending, following, limit)
    if sought and len(endings) < limit:
        in_names = (_text_after(name, ending) for name in some_names(snapshot, root, _SAMPLED_NAMES))
        endings += _next_words(snapshot, ending, Counter(filter(None, in_names)), limit)
    return list(dict.fromkeys(endings))[:limit]


def _text_after(name: str, ending: str) -> str:
    """The few characters that follow the typed ones, as the name has them if folding keeps their places."""
    folded = fold_text(name)
    _, _, after = folded.partition(fold_text(ending))
    run = _UNSPACED_RUN.match(name[len(name) - len(after) :] if len(folded) == len(name) else after)
    return run[0][:_FOLLOWING_CHARACTERS] if run else ""


def _next_words(snapshot: Snapshot, ending: str, following: Counter[str], limit: int) -> list[str]:
    dictionary = user_dictionary(snapshot.folder)
    counts: Counter[str] = Counter()
    for text, count in following.items():
        ends = list(accumulate(map(len, split(ending + text, dictionary))))
        more = text[: next(end for end in ends if end > len(ending)) - len(ending)]
        finishes_a_word = len(ending) not in ends
        if finishes_a_word or len(more) > 1:
            counts[more] += count * (_FINISHING_WEIGHT if finishes_a_word else 1)
    return commonest_first(counts, limit)


def _following_text(lexicon: Lexicon, sought: list[str], required: list[str]) -> Counter[str]:
    """The few characters after some of the places where the sought ones stand in a row."""
    positions = row_ends(lexicon, sought, required)
    step = len(positions) // _SAMPLED_PLACES + 1
    tokens, following = lexicon.positions, Counter[str]()
    ahead = positions[::step, None] + np.arange(1, _FOLLOWING_CHARACTERS + 1)
    inside = np.minimum(ahead, tokens.token_count - 1)
    goes_on = (ahead == inside) & tokens.touch_previous(inside) & lexicon.in_content(inside)
    last = positions[::step] + goes_on.cumprod(axis=1).sum(axis=1)
    starts, ends = tokens.ends(positions[::step]), tokens.ends(last)
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        if run := _UNSPACED_RUN.match(lexicon.segment.text.between(start, end)):
            following[run[0]] += step
    return following
