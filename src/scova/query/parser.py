"""What does the text in a search box ask for?

sequence    = alternative*          side by side binds loosest
alternative = conjunction (OR conjunction)*
conjunction = operand (AND operand)*
operand     = (NOT | -) operand | prefix: operand | ( sequence ) | "phrase" | term
"""

from collections.abc import Collection, Iterable
from typing import NoReturn

from scova.errors import Message, QueryError, message_of
from scova.query import terms
from scova.query.filters import read_filter, read_order
from scova.query.lexer import PREFIXES, Piece, PieceKind, lex
from scova.query.tree import (
    And,
    Compound,
    Element,
    Filter,
    Node,
    Not,
    Or,
    Phrase,
    Query,
    Title,
    Wildcard,
    Word,
)
from scova.text.dictionary import LoadDictionary
from scova.text.tokens import MAX_TOKEN_BYTES

MAX_QUERY_CHARACTERS = 10_000
MAX_NESTING = 32
MAX_WILDCARDS = 32

_OPERATORS = frozenset({"and", "or", "not"})
# NOT before one of these, as written, is part of a pasted statement or error message.
_AFTER_A_PASTED_NOT = frozenset({"NULL", "EXISTS", "IN", "LIKE", "BETWEEN", "FOUND"})
_END = Piece(PieceKind.CLOSE, "", 0)
_STAR = terms.symbols("*")


def parse(
    text: str, any_word: bool = False, dictionary: LoadDictionary | None = None, more_filters: Collection[str] = ()
) -> Query:
    """Raise QueryError for a malformed filter or past a limit; any other text is a query.

    With `any_word` only AND and OR in capitals are operators. `dictionary` gives the user's Chinese words.
    `more_filters` are the names of those that only some indexes have.
    """
    if len(text) > MAX_QUERY_CHARACTERS:
        lengths = {"length": len(text), "limit": MAX_QUERY_CHARACTERS}
        raise QueryError(Message("the query has {length} characters, and the limit is {limit}; shorten it", **lengths))
    if len(text) <= MAX_TOKEN_BYTES and text.isascii() and text.replace(" ", "").isalnum():
        words = text.lower().split()
        if _OPERATORS.isdisjoint(words):
            nodes = tuple(map(Word, words, text.split()))
            return Query(nodes[0] if len(nodes) == 1 else And(nodes), "relevance", False, False, any_word)
    return _Parser(text, any_word, dictionary, more_filters).query()


class _Parser:
    """Each rule takes `within`, the prefix whose value is being read, and gives None if it asks for nothing."""

    def __init__(
        self, text: str, any_word: bool, dictionary: LoadDictionary | None, more_filters: Collection[str]
    ) -> None:
        self.text = text
        self.any_word = any_word
        self.dictionary = dictionary
        self.prefixes = PREFIXES.union(more_filters) if more_filters else PREFIXES
        self.pieces = [*lex(text, more_filters), _END, _END]
        self.at = 0
        self.depth = 0
        self.wildcards = 0
        self.sort: tuple[str, bool] = ("relevance", False)
        self.everywhere = False

    def query(self) -> Query:
        root = self._sequence("")
        first = self.pieces[0]
        if root is None and len(self.pieces) == 3 and first.kind is PieceKind.TERM and not self.everywhere:
            # A mark that would be let go in a sentence must be meant, if it is all there is.
            root = terms.symbols(first.text) if first.text else None
        return Query(root, *self.sort, self.everywhere, self.any_word)

    def _sequence(self, within: str) -> Node | None:
        children: list[Node] = []
        while self.pieces[self.at].kind is not PieceKind.CLOSE:
            node = self._alternative(within)
            if isinstance(node, And) and not node.written:
                children += node.children
            elif node is not None:
                children.append(node)
        if _STAR in children and len(children) > 1 and all(isinstance(c, Filter) or c == _STAR for c in children):
            children = [child for child in children if child != _STAR] or [_STAR]
        return _joined(And, children)

    def _alternative(self, within: str) -> Node | None:
        children = [self._conjunction(within)]
        while self._takes("OR"):
            children.append(self._conjunction(within))
        return _joined(Or, children)

    def _conjunction(self, within: str) -> Node | None:
        children = [self._operand(within)]
        while self._takes("AND"):
            children.append(self._operand(within))
        node = _joined(And, children)
        return And(node.children, written=True) if isinstance(node, And) and len(children) > 1 else node

    def _takes(self, operator: str) -> bool:
        """Step over the operator if it is next and has something after it to join."""
        following = self.pieces[self.at + 1]
        if self._operator(self.pieces[self.at]) != operator or following.kind is PieceKind.CLOSE:
            return False
        if self._operator(following) and self.pieces[self.at + 2].kind is not PieceKind.CLOSE:
            return False
        self.at += 1
        return True

    def _operator(self, piece: Piece) -> str | None:
        name = piece.text if self.any_word else piece.text.upper()
        return name if piece.kind is PieceKind.TERM and name in ("AND", "OR") else None

    def _operand(self, within: str, is_value: bool = False) -> Node | None:
        piece = self.pieces[self.at]
        if piece.kind is PieceKind.CLOSE:
            return None
        self.at += 1
        following = self.pieces[self.at]
        negates = piece.text == "NOT" and piece.kind is PieceKind.TERM and not is_value
        if negates and (following.kind is PieceKind.CLOSE or self._operator(following)):
            negates = False
        if negates and following.kind is PieceKind.TERM and following.text.rstrip(",;:.)") in _AFTER_A_PASTED_NOT:
            negates = False
        if piece.kind in (PieceKind.TERM, PieceKind.QUOTED) and not negates:
            return self._leaf(piece, within)
        self.depth += 1
        if self.depth > MAX_NESTING:
            self._refuse(
                "the query nests more than {limit} deep at column {column}; flatten it", piece, limit=MAX_NESTING
            )
        node = self._nested(piece, within)
        self.depth -= 1
        return node

    def _nested(self, piece: Piece, within: str) -> Node | None:
        if piece.kind is PieceKind.OPEN:
            node = self._sequence(within)
            self.at += 1
            return node
        if piece.kind is PieceKind.PREFIX:
            return self._prefixed(piece, within)
        node = self._operand(within, is_value=piece.kind is PieceKind.MINUS)
        if isinstance(node, Compound):
            # Excluding each page that has the parts somewhere would exclude far more than was meant.
            node = Phrase(node.words, node.text, quoted=False)
        return None if node is None else node.child if isinstance(node, Not) else Not(node)

    def _prefixed(self, piece: Piece, within: str) -> Node | None:
        name = piece.text
        is_tag = name not in self.prefixes or (name == "title" and bool(within))
        if within and (within in self.prefixes or not is_tag):
            self._refuse(
                "{name}: at column {column} cannot stand inside {outer}:(...); move it out",
                piece,
                name=name,
                outer=within,
            )
        child = self._operand(f"{name}/" if is_tag and name == "title" else name, is_value=True)
        if child is None:
            return None if name in self.prefixes else terms.term(name)
        if is_tag:
            return Element(tuple(name.split("/")), child)
        return Title(child) if name == "title" else child

    def _leaf(self, piece: Piece, within: str) -> Node | None:
        if within in self.prefixes and within != "title":
            return self._value(piece, within)
        if piece.kind is PieceKind.QUOTED:
            return terms.phrase(piece.text)
        if not within and piece.text.lower() == "in:all":
            self.everywhere = True
            return None
        if not within and piece.text == "*.*":
            return Or((terms.symbols(piece.text), read_filter("kind", "file")))
        # Every word is required already, so the plus that other engines use for it says nothing.
        is_required = piece.text.startswith("+") and len(piece.text) > 2 and piece.text[1:].isalpha()
        node = terms.term(piece.text[is_required:], self.dictionary)
        self.wildcards += isinstance(node, Wildcard)
        if self.wildcards > MAX_WILDCARDS:
            self._refuse("the query has more than {limit} wildcards at column {column}", piece, limit=MAX_WILDCARDS)
        return terms.symbols(piece.text) if node is None and within and piece.text else node

    def _value(self, piece: Piece, name: str) -> Node | None:
        try:
            if name != "sort":
                return read_filter(name, piece.text.strip())
            self.sort = read_order(piece.text)
        except ValueError as error:
            values = {"name": name, "value": piece.text[:40], "advice": message_of(error)}
            self._refuse('{name}: cannot take "{value}" at column {column}; {advice}', piece, **values)
        return None

    def _refuse(self, phrase: str, piece: Piece, **values: object) -> NoReturn:
        column = piece.start + 1
        raise QueryError(Message(phrase, column=column, **values), self.text, column) from None


def _joined(kind: type[And] | type[Or], nodes: Iterable[Node | None]) -> Node | None:
    children = tuple(node for node in nodes if node is not None)
    return kind(children) if len(children) > 1 else children[0] if children else None
