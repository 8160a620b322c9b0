"""Which longer words does the last word of a plain query also stand for?

While someone types, those are its few likeliest completions. Otherwise it has some only if it is plainly unfinished:
no real word, and either absent from the site or far rarer there than its completion.
"""

from collections.abc import Sequence

from scova.index.reader.all_segments import AllSegments
from scova.index.reader.spellings import Spellings
from scova.index.reader.terms import stored_word
from scova.index.snapshot import Snapshot
from scova.query.tree import And, Compound, Node, Or, Phrase, Word
from scova.search.assist.endings import likeliest_endings
from scova.search.assist.languages import is_filler, is_listed_word
from scova.search.assist.lexicon import stand_in_a_row
from scova.search.assist.limits import QueryLimits, is_limit
from scova.search.rewriting.synonyms import is_in_a_synonym
from scova.text.tokens import is_ideograph

MAX_COMPLETIONS = 3
_MIN_UNFINISHED_LETTERS = 3
# A word on this many pages is one of the site's own.
_ESTABLISHED_PAGES = 4
# How many times as many pages a completion needs as the word that was typed: a real word, and any other.
_FAR_COMMONER, _FAR_COMMONER_NAME = 3, 20
# Beside the commonest completion, one with a smaller share of its pages is unlikely.
_MIN_SHARE_OF_BEST = 0.2


def with_completions(snapshot: Snapshot, terms: tuple[Node, ...], typing: bool, refine: str) -> tuple[Node, ...]:
    """The terms with a choice of completions for the last, or the same object if it has none."""
    at = len(terms) - 1
    while at and is_limit(terms[at]):
        at, typing = at - 1, False
    choices = last.children if type(last := terms[at]) is Or else (last,)
    typed = choices[0]
    if not (isinstance(typed, Word | Compound) or (isinstance(typed, Phrase) and not typed.quoted)):
        return terms
    if is_ideograph(typed.words[-1]) or not (typing or (typed is last and _may_be_unfinished(snapshot, typed.words))):
        return terms
    limits = QueryLimits(snapshot, And(terms), refine)
    before = [term.word for term in terms[:at] if isinstance(term, Word)]
    endings = completions(limits, before, typed.words) if typing else finishings(limits, before, typed.words)
    if not endings:
        return terms
    return (*terms[:at], Or((*choices, *(_completed(typed, ending) for ending in endings))), *terms[at + 1 :])


def completions(limits: QueryLimits, before: Sequence[str], row: Sequence[str]) -> list[str]:
    """The likeliest words that go on from the last of a `row`, which was typed with no space, after other words."""
    snapshot, prefix = limits.snapshot, row[-1]
    telling = [word for word in before if not is_filler(snapshot, word)]
    if prefix.isdigit() or (len(prefix) == 1 and not telling and len(row) == 1):
        return []
    for context in (telling, []) if telling and (len(prefix) > 1 or len(row) > 1) else (telling,):
        endings = likeliest_endings(limits.lexicons, [*context, *row], len(row) - 1, 2 * MAX_COMPLETIONS)
        if longer := [word for word in endings if word != prefix and not is_filler(snapshot, word)]:
            return longer[:MAX_COMPLETIONS]
    return []


def finishings(limits: QueryLimits, before: Sequence[str], row: Sequence[str]) -> list[str]:
    """The same, but only if the word is plainly unfinished."""
    snapshot, prefix = limits.snapshot, row[-1]
    if len(prefix) < _MIN_UNFINISHED_LETTERS or not (endings := completions(limits, before, row)):
        return []
    index = snapshot.cached(AllSegments)
    own = len(stored_word(index, prefix).pages) if len(row) == 1 or stand_in_a_row(limits.lexicons, row) else 0
    pages = {word: len(stored_word(index, word).pages) for word in endings}
    least = max(_FAR_COMMONER * own, _MIN_SHARE_OF_BEST * max(pages.values()))
    likely = [word for word in endings if pages[word] >= least]
    if not likely or is_listed_word(snapshot, prefix) or is_in_a_synonym(snapshot, prefix):
        return []
    return [word for word in likely if pages[word] >= _FAR_COMMONER_NAME * own or is_listed_word(snapshot, word)]


def _may_be_unfinished(snapshot: Snapshot, row: Sequence[str]) -> bool:
    """The quick test that most words fail."""
    word, spellings = row[-1], snapshot.cached(Spellings)
    if len(word) < _MIN_UNFINISHED_LETTERS or not word.isalpha():
        return False
    pages = spellings.count_pages(word, _ESTABLISHED_PAGES)
    return pages < _ESTABLISHED_PAGES and (not pages or spellings.begins_a_common_word(word))


def _completed(typed: Word | Phrase | Compound, ending: str) -> Word | Phrase:
    if isinstance(typed, Word):
        return Word(ending, ending)
    return Phrase((*typed.words[:-1], ending), typed.text + ending.removeprefix(typed.words[-1]), quoted=False)
