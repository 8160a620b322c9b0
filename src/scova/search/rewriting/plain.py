"""Is this query only words, perhaps with filters, and which of the words tell what is wanted?

Such a query is ranked as a whole. Any other has syntax that says exactly what must match.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeGuard, TypeVar

from scova.index.snapshot import Snapshot
from scova.query.lexer import PieceKind, lex
from scova.query.tree import And, Compound, Filter, Literal, Node, Not, Or, Phrase, Text, Word, walk
from scova.search.retrievers.words.lookup import Area, Lookup
from scova.search.rewriting.fillers import SiteFillers
from scova.search.rewriting.parsing import parse_in
from scova.text.fillers import Tokens

_SMALL_OPERATOR = re.compile(r"\s(?:[Aa]nd|[Oo]r)\s")
# `tea or coffee` and `green tea or coffee` use an operator. With more words, or a filler, they are a sentence.
_MAX_OPERANDS = 3
_MAX_WORDS_OF_A_NAME = 3
# A question whose one telling word is on fewer pages than this looks for others too.
_TOO_FEW_ANSWERS = 3
FEW_WORDS, ENOUGH_MATCHES, LARGE_INDEX_PAGES = 3, 20, 5000

Whole = TypeVar("Whole", bound=Node)


@dataclass(slots=True)
class PlainQuery:
    """`root` has the `terms` and the `filters`, but not the words that only open a question.

    The terms' parts are `telling` or `fillers`. `text` has every word, for the vectors.
    """

    root: Node
    terms: Sequence[Text]
    telling: list[Text]
    fillers: list[Text]
    filters: tuple[Node, ...]
    text: str
    # It has an `and` or `or` in small letters, which is an operator to an exact search. A short one is tried so first.
    has_operator: bool = False
    may_be_boolean: bool = False
    # It names a function, as `open()` does.
    has_call: bool = False

    def needs_whole_ranking(self, matches: int, pages: int) -> bool:
        """Not for one word that pages have. Nor for a few keywords that many have, where it would cost the most."""
        if len(self.telling) == 1:
            return matches < (_TOO_FEW_ANSWERS if " " in self.text else 1)
        return (
            pages < LARGE_INDEX_PAGES or matches < ENOUGH_MATCHES or len(self.telling) > FEW_WORDS or bool(self.fillers)
        )

    def without_fillers(self, root: Node, *, split: bool) -> list[Node]:
        """The terms of a rewritten tree. With `split`, fillers also leave runs of Chinese and Japanese."""
        nodes = list(root.children) if isinstance(root, And) and not root.written else [root]
        if split:
            nodes = [part for node in nodes for part in _parts(node)]
        return [node for node in nodes if node not in self.fillers]

    def as_name(self) -> Phrase | None:
        """In a few words, a filler may be part of a name: `with statement`, `order by`."""
        if self.fillers and len(self.terms) <= _MAX_WORDS_OF_A_NAME and all(type(it) is Word for it in self.terms):
            return Phrase(tuple(word for term in self.terms for word in term.words), "")
        return None


def plain_query(snapshot: Snapshot, lookup: Lookup, text: str, root: Node | None) -> PlainQuery | None:
    """`root` is the parsed text's."""
    if type(root) is Word:
        return PlainQuery(root, (root,), [root], [], (), root.text)
    if has_operator := _SMALL_OPERATOR.search(text) is not None:
        root = parse_in(snapshot, text, True).root
    if root is None:
        return None
    terms: list[Text] = []
    filters: list[Node] = []
    for node in root.children if isinstance(root, And) and not root.written else (root,):
        if type(node) is Word or _is_unquoted(node, text):
            terms.append(node)
        elif all(isinstance(part, Filter | And | Or | Not) for part in walk(node)):
            filters.append(node)
        else:
            return None
    if not any(term.words for term in terms):
        return None
    plain = _sorted_out(snapshot.cached(SiteFillers), lookup, root, terms, tuple(filters))
    plain.has_call = "()" in text
    if has_operator:
        operands = [term for term in terms if term.text.lower() not in ("and", "or")]
        plain.has_operator = True
        plain.may_be_boolean = len(operands) <= _MAX_OPERANDS and not any(term in plain.fillers for term in operands)
    return plain


def _sorted_out(
    site: SiteFillers, lookup: Lookup, root: Node, typed: list[Text], filters: tuple[Node, ...]
) -> PlainQuery:
    """A query of fillers alone, such as `to be or not to be`, has none."""
    text = " ".join([term.text for term in typed])
    is_shouted = len(typed) > _MAX_WORDS_OF_A_NAME and text.isupper()

    def as_prose(term: Text) -> Tokens:
        """Nothing for `--to`, or for a name in capitals such as `IT`."""
        is_name = len(term.text) > 1 and term.text.isupper() and not is_shouted
        return () if is_name or type(term) is Literal else term.words

    terms = typed[site.opening_length(list(map(as_prose, typed))) :] or typed
    telling: list[Text] = []
    fillers: list[Text] = []
    for part in (part for term in terms for part in _parts(term)):
        is_filler = as_prose(part) in site.maybe and site.is_filler(part.words, lookup.term(part, Area.CONTENT).pages)
        (fillers if is_filler else telling).append(part)
    if len(terms) < len(typed):
        root = And((*terms, *filters)) if len(terms) + len(filters) > 1 else terms[0]
    return PlainQuery(root, terms, telling or fillers, fillers if telling else [], filters, text)


def _is_unquoted(node: Node, text: str) -> TypeGuard[Text]:
    if isinstance(node, Literal):
        return not any(
            piece.kind is PieceKind.QUOTED and node.text in " ".join(piece.text.split()) for piece in lex(text)
        )
    return isinstance(node, Compound) or (isinstance(node, Phrase) and not node.quoted)


def _parts(node: Whole) -> Sequence[Whole | Word | Phrase | Literal]:
    """Dotted names keep their parts together: `a` is no filler in `a.out`."""
    return node.parts if isinstance(node, Compound) and not node.text.isascii() else (node,)
