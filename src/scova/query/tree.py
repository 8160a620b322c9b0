"""What can a query ask for?

Every text node keeps `text`, the term as typed, and `words`, its tokens folded by `scova.text.fold`. Nodes are
hashable, so they can key a cache.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from scova.fields import filters


@dataclass(frozen=True, slots=True)
class Word:
    """One token. It matches itself, any word with its stem, and a part of an identifier such as `HashMap`."""

    word: str
    text: str

    @property
    def words(self) -> tuple[str, ...]:
        return (self.word,)


@dataclass(frozen=True, slots=True)
class Phrase:
    """One or more tokens in a row within a block, unstemmed, whatever punctuation lies between them.

    Quotes make one, and so do `stat_activity`, `e-mail`, `3.11` and a Chinese word, with `quoted` false. Two
    characters typed alone are `guessed` to be a word even if no dictionary has it.
    """

    words: tuple[str, ...]
    text: str
    quoted: bool = True
    guessed: bool = False


@dataclass(frozen=True, slots=True)
class Literal:
    """A phrase whose punctuation counts: `C++`, `std::vector`, `--no-owner`, `:=`.

    `marks` has one more entry than `words`. The text right before the first word ends with `marks[0]`, and the text
    right after the last starts with `marks[-1]`. The text between two words is the mark between them, white space
    apart. An empty mark asks for nothing. With no words, the one mark is found anywhere in the text.
    """

    words: tuple[str, ...]
    marks: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Wildcard:
    """A term with a `*` (any run) and perhaps a `?` (one character).

    A file's whole name, folded by `fold_text`, must match `pattern`. In a page it is a `Literal` each of whose `words`
    is a pattern for one token: `tea*` has ("tea*",); `pg_stat*` has ("pg", "stat*"); `*.iso` has ("iso",) after a ".".
    """

    pattern: str
    words: tuple[str, ...]
    marks: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Compound:
    """Several words typed with no space: `String.format`, or a run of Chinese or Japanese split into its words.

    It matches as its `parts` would side by side, and ranks higher where `words` stand in a row.
    """

    parts: tuple["Word | Phrase | Literal", ...]
    words: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class And:
    """Every child. A relaxed search may settle for some of them, unless the operator was `written` out."""

    children: tuple["Node", ...]
    written: bool = False


@dataclass(frozen=True, slots=True)
class Or:
    children: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Not:
    child: "Node"


@dataclass(frozen=True, slots=True)
class Title:
    """`child` within a page's title or a file's name. It holds only text and Boolean nodes."""

    child: "Node"


@dataclass(frozen=True, slots=True)
class Element:
    """Some one element holds `child`: `h2:ueda`. `tags` run from the outside in, so `head/title` is ("head", "title").

    `child` holds text, Boolean and Element nodes.
    """

    tags: tuple[str, ...]
    child: "Node"

    @property
    def as_text(self) -> "Node":
        """What to search for if the whole query finds nothing, since `code:404` may just have been pasted."""
        return And((*(Word(tag, tag) for tag in self.tags), self.child))


Text: TypeAlias = Word | Phrase | Literal | Wildcard | Compound
Filter: TypeAlias = filters.Filter
Node: TypeAlias = Text | Filter | And | Or | Not | Title | Element


@dataclass(frozen=True, slots=True)
class Query:
    """A parsed search box. `root` is None when nothing is asked for; a filter or an exclusion may stand alone.

    `sort` is one of `fields.table.ORDERS`, in its usual direction unless `reverse`. `everywhere` (`in:all`) searches
    menus and footers too. With `any_word` the search is relaxed from the start.
    """

    root: Node | None
    sort: str = "relevance"
    reverse: bool = False
    everywhere: bool = False
    any_word: bool = False


def walk(node: Node, *, excluded: bool = True) -> Iterator[Node]:
    """The node and all under it, in the order typed; without `excluded`, nothing under a Not. Compounds stay whole."""
    yield node
    if isinstance(node, And | Or):
        for child in node.children:
            yield from walk(child, excluded=excluded)
    elif isinstance(node, Title | Element) or (excluded and isinstance(node, Not)):
        yield from walk(node.child, excluded=excluded)
