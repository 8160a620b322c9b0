"""When do two queries say the same, whatever their case, accents, spacing or quotes?"""

from typing import TypeAlias

from scova.query.tree import And, Compound, Literal, Node, Or, Phrase, Word

Spelling: TypeAlias = tuple[str, ...]


def spelling(node: Node | None) -> Spelling:
    """The folded words in order, with the marks that count among them, so that `C++` is not `C`.

    An `and` or `or` is a word here, as in `terms and conditions`. With any other syntax there is no spelling.
    """
    match node:
        case Word() | Phrase():
            return node.words
        case Literal(words, marks):
            return tuple(piece for pair in zip(marks, (*words, ""), strict=True) for piece in pair if piece)
        case Compound(parts) | And(parts, written=False):
            return _joined(parts, ())
        case And(children):
            return _joined(children, ("and",))
        case Or(children):
            return _joined(children, ("or",))
    return ()


def _joined(nodes: tuple[Node, ...], between: Spelling) -> Spelling:
    spellings = list(map(spelling, nodes))
    return tuple(word for it in spellings for word in (*between, *it))[len(between) :] if all(spellings) else ()
