"""When do two terms say the same, whatever their case, accents, spacing or quotes?"""

from typing import TypeAlias

from scova.query.tree import Compound, Literal, Phrase, Word

Spelling: TypeAlias = tuple[str, ...]


def spelling(node: Word | Phrase | Literal | Compound) -> Spelling:
    """The folded words in order, with the marks that count among them, so that `C++` is not `C`."""
    if isinstance(node, Compound):
        return sum(map(spelling, node.parts), ())
    if isinstance(node, Literal):
        pairs = zip(node.marks, (*node.words, ""), strict=True)
        return tuple(piece for pair in pairs for piece in pair if piece)
    return node.words
