"""Which pieces of a search box are syntax, and which are text?

Anything that could be either is text: a bracket or quote with no partner, a bracket inside a term, an unknown prefix.
"""

import re
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from scova.errors import Message, QueryError
from scova.fields.own import NAME
from scova.fields.table import FILTERS

# All but the names of elements, and the filters that only some indexes have: `category` and the owner's fields.
PREFIXES = frozenset({"title", "sort", *FILTERS}) - {"category"}
# The elements that can hold text. Names that are far more often pasted than meant, as in `data:`, are still here,
# because an element query that finds nothing is tried again as text.
TAGS = frozenset(
    """
    a abbr acronym address article aside b bdi bdo big blockquote body button caption center cite code data dd del
    details dfn dialog div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hgroup
    html i ins kbd label legend li main mark math menu nav noscript ol optgroup option output p pre q rp rt ruby s samp
    search section select small span strike strong sub summary sup svg table tbody td textarea tfoot th thead time title
    tr tt u ul var
    """.split()  # noqa: SIM905
)


class PieceKind(Enum):
    TERM = auto()
    QUOTED = auto()
    PREFIX = auto()
    MINUS = auto()
    OPEN = auto()
    CLOSE = auto()


class Piece(NamedTuple):
    kind: PieceKind
    text: str
    start: int


# One character for one, so that columns hold: full-width forms narrow; controls and stray surrogates become spaces.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN |= dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000), 0x200B, 0xFEFF], 0x20)
_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u2060]")

_DOUBLE_QUOTE = '["“”„‟]'
_CLOSING_QUOTE = dict.fromkeys('"“”„‟', re.compile(_DOUBLE_QUOTE)) | {
    opening: re.compile(closing) for opening, closing in ("«»", "「」", "『』", "｢｣", ("〝", "[〞〟]"))
}
_OPENING_QUOTES = "".join(_CLOSING_QUOTE)
# Chinese and Japanese put no space before a quote. So wide a class is slow to compile, so that waits for its first use.
_QUOTE_IN_TERM = f"(?<=[\u2e80-\u9fff\uf900-\ufaff\uff61-\uff9f])[{_OPENING_QUOTES}]|[“「『]"
_NOT_SPACE = re.compile(r"\S+")
_PREFIX = re.compile(r"([A-Za-z][A-Za-z0-9]*(?:/[A-Za-z][A-Za-z0-9]*)*):(?=\S)")
_OWN_PREFIX = rf"({NAME}):(?=\S)"
# Not `--flag`, `->`, `-l`, `-1` or `-0.5`.
_MINUS = re.compile(rf"-(?![A-Za-z0-9](?![^\W_]|[*:])|\d+\.\d+(?!\S))(?=[^\W_]|[(*{_OPENING_QUOTES}])")
_OPERATOR_BEFORE_BRACKET = re.compile(r"(?:AND|OR|NOT)(?=\()")
_BRACKET = re.compile(r"[()]")


def lex(query: str, more_filters: Collection[str] = ()) -> list[Piece]:
    """The pieces in order. OPEN and CLOSE are balanced, and something follows each MINUS and PREFIX."""
    return _Lexer(query, more_filters).run()


class _Lexer:
    def __init__(self, query: str, more_filters: Collection[str]) -> None:
        self.query, self.more_filters = query, more_filters
        self.text = query if query.isascii() and query.isprintable() else query.translate(_PLAIN)
        self.pieces: list[Piece] = []
        # For each bracket still open, the index of its OPEN piece; None if it was opened inside a term.
        self.open: list[int | None] = []
        self.unpaired: set[int] = set()

    def run(self) -> list[Piece]:
        at = 0
        while chunk := _NOT_SPACE.search(self.text, at):
            at = chunk.start()
            while at < chunk.end():
                at = self._read(at, chunk.end())
        self.unpaired.update(index for index in self.open if index is not None)
        return [piece for index, piece in enumerate(self.pieces) if index not in self.unpaired]

    def _read(self, at: int, end: int) -> int:
        """Take one piece from the run of non-spaces that ends at `end`, and say where the next starts."""
        text = self.text
        touching = self.pieces[-1].kind if self.pieces and at and not text[at - 1].isspace() else None
        if text[at] == "(" and text[at + 1 : at + 2] != ")":
            self.open.append(len(self.pieces))
            return self._add(PieceKind.OPEN, at, at + 1)
        if text[at] in _CLOSING_QUOTE and (after := self._quoted(at, touching is PieceKind.PREFIX)):
            return after
        if touching is not PieceKind.PREFIX:
            if touching in (None, PieceKind.OPEN) and _MINUS.match(text, at, end):
                return self._add(PieceKind.MINUS, at, at + 1)
            if operator := _OPERATOR_BEFORE_BRACKET.match(text, at, end):
                return self._add(PieceKind.TERM, at, operator.end())
            prefix = _PREFIX.match(text, at, end)
            if self.more_filters and not prefix:
                prefix = re.compile(_OWN_PREFIX).match(text, at, end)
            if prefix and self._is_syntax(prefix, end):
                self.pieces.append(Piece(PieceKind.PREFIX, prefix[1].lower(), at))
                return prefix.end()
        quote = None if text.isascii() else re.compile(_QUOTE_IN_TERM).search(text, at + 1, end)
        return self._term(at, quote.start() if quote else end)

    def _is_syntax(self, prefix: re.Match[str], end: int) -> bool:
        name = prefix[1].lower()
        if not self._is_filter(name) and not TAGS.issuperset(name.split("/")):
            return False
        value = self.text[prefix.end() : end]
        if value[0] in _CLOSING_QUOTE or value[0] == "(":
            return True
        # `a:` and `b:\` start no query, and `std::vector` and `i://` none either.
        return "::" not in f":{value}" and not value.startswith(("//", "\\")) and value.strip(")") != ""

    def _is_filter(self, name: str) -> bool:
        return name in PREFIXES or name in self.more_filters

    def _quoted(self, at: int, after_prefix: bool) -> int | None:
        closing = _CLOSING_QUOTE[self.text[at]].search(self.text, at + 1)
        if closing:
            self.pieces.append(Piece(PieceKind.QUOTED, _INVISIBLE.sub("", self.text[at + 1 : closing.start()]), at))
            return closing.end()
        if after_prefix and self._is_filter(self.pieces[-1].text):
            message = Message("the quote opened at column {column} is never closed", column=at + 1)
            raise QueryError(message, self.query, at + 1)
        return None

    def _term(self, at: int, end: int) -> int:
        """A term runs to `end`, less the brackets at its end that close groups."""
        tail = at + len(self.text[at:end].rstrip(".,;:!?。、").rstrip(")"))
        closers = []
        for bracket in _BRACKET.finditer(self.text, at, end):
            if bracket[0] == "(":
                self.open.append(None)
            elif self.open and (index := self.open.pop()) is not None:
                if bracket.start() >= tail:
                    closers.append(bracket.start())
                else:
                    self.unpaired.add(index)
        if not closers or closers[0] > at:
            self._add(PieceKind.TERM, at, closers[0] if closers else end)
        self.pieces += [Piece(PieceKind.CLOSE, ")", place) for place in closers]
        return end

    def _add(self, kind: PieceKind, start: int, end: int) -> int:
        text = self.text[start:end]
        self.pieces.append(Piece(kind, text if text.isascii() else _INVISIBLE.sub("", text), start))
        return end
