"""Which pages may be hits for a query, besides those that match it as typed?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scova.query.formulas import is_formula
from scova.query.tree import And, Compound, Element, Literal, Node, Or, Phrase, Text, Word, walk
from scova.search.rewriting.plain import PlainQuery
from scova.text.tokens import is_ideograph


@dataclass(slots=True)
class Attempt:
    """Pages that match `root` are ranked by the terms of `typed`. It is `loose` if they may lack some of them.

    Those that match `exact` are exact hits. A `plain` query may have a few hits that do not match `root`.
    """

    root: Node
    typed: Node
    exact: Node | None
    loose: bool
    plain: PlainQuery | None = None

    def filtered(self, limit: Node) -> "Attempt":
        plain = self.plain and replace(self.plain, filters=(*self.plain.filters, limit))
        root = And((self.root, limit))
        exact = root if self.exact is self.root else self.exact and And((self.exact, limit))
        return Attempt(root, self.typed, exact, self.loose, plain)


def attempts(root: Node, any_word: bool) -> Iterator[Attempt]:
    """The query itself, then with `code:404` and the like read as text, then with some of its words left out."""
    yield Attempt(loosen(root) if any_word else root, root, root, any_word)
    if any(isinstance(node, Element) for node in walk(root, excluded=False)):
        root = _elements_as_text(root)
        yield Attempt(loosen(root) if any_word else root, root, None, any_word)
    if not any_word and (loose := loosen(root)) != root:
        yield Attempt(loose, root, None, loose=True)


def plain_attempt(plain: PlainQuery, words: Node, exact: Node) -> Attempt:
    """`words` is the plain query's root with every choice of synonym and spelling. No filler has to match."""
    root = scored = words
    if plain.fillers:
        root, name = side_by_side(plain.without_fillers(words, split=True)), plain.as_name()
        scored = side_by_side([*plain.without_fillers(words, split=False), *([name] if name else [])])
    return Attempt(Or((root, exact)) if plain.has_operator else root, scored, exact, False, plain)


def side_by_side(nodes: Sequence[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else And(tuple(nodes))


def loosen(node: Node, whole_terms: bool = False) -> Node:
    """Ask for any of the words that stand side by side. Exclusions, filters, fields and quotes hold as before.

    With `whole_terms`, what was typed without a space, such as `old.txt`, does not come apart, unless it is Chinese.
    """
    if whole_terms and isinstance(node, Text) and not any(map(is_ideograph, node.words)):
        return node
    if isinstance(node, Compound):
        return Or(tuple(loosen(part, whole_terms) for part in node.parts))
    if isinstance(node, Phrase) and node.guessed:
        return Or((node, *(Word(word, word) for word in node.words)))
    if (isinstance(node, Literal) and not is_formula(node)) or (isinstance(node, Phrase) and not node.quoted):
        words = node.words
        # Half of a number or of a Chinese word means nothing.
        is_number = "".join(words).removeprefix("v").isdigit()
        if len(words) > 1 and not is_number and not any(map(is_ideograph, words)):
            return Or((node, *(Word(word, word) for word in words)))
    if isinstance(node, Or):
        return Or(tuple(loosen(child, whole_terms) for child in node.children))
    if isinstance(node, And) and node.written:
        # Its own words stay, but a group among them may loosen.
        return And(
            tuple(loosen(child, whole_terms) if isinstance(child, And) else child for child in node.children),
            written=True,
        )
    if isinstance(node, And) and (
        optional := tuple(loosen(child, whole_terms) for child in node.children if _seeks_text(child))
    ):
        some, limits = Or(optional), _limits(node)
        if len(optional) == 1 and optional[0] in node.children:
            return node
        return And((some, *limits), written=True) if limits else some
    return node


def _limits(node: Node) -> list[Node]:
    """What a relaxed search must still obey, from however deep in a conjunction."""
    if isinstance(node, And):
        return [limit for child in node.children for limit in _limits(child)]
    return [] if _seeks_text(node) else [node]


def _seeks_text(node: Node) -> bool:
    return any(map(_seeks_text, node.children)) if isinstance(node, And | Or) else isinstance(node, Text)


def _elements_as_text(node: Node) -> Node:
    if isinstance(node, Element):
        return node.as_text
    if isinstance(node, And):
        return And(tuple(map(_elements_as_text, node.children)), node.written)
    if isinstance(node, Or):
        return Or(tuple(map(_elements_as_text, node.children)))
    return node
