"""How else is a formula such as `H2O`, or a unit such as `m²`, written?

A lowered or raised digit is punctuation to the index, since it often marks a footnote. So the query asks for both ways.
"""

import re
from dataclasses import replace

from scova.query.terms import term
from scova.query.tree import And, Compound, Element, Literal, Node, Not, Or, Title, Word

_DIGITS, _LOWERED, _RAISED = "0123456789", "₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWER, _RAISE = str.maketrans(_DIGITS, _LOWERED), str.maketrans(_DIGITS, _RAISED)
_LEVEL = str.maketrans(_LOWERED + _RAISED, 2 * _DIGITS)

_DIGIT_AFTER_LETTER = re.compile(f"[A-Za-z][0-9{_LOWERED}{_RAISED}]")
# Only the commoner elements, so that names such as `utf8` and `md5` cost no second look-up.
_ELEMENT = "[bcfhiknops]|ag|al|ba|br|ca|cl|cr|cu|fe|hg|li|mg|mn|na|pb|ti|zn"
_FORMULA = re.compile(f"(?=.{{3,16}}\\Z)(?:(?:{_ELEMENT})(?:[2-9]|[1-9][0-9])?)+|[hno]2|o3")
_UNIT = re.compile("[0-9]*(?:[cdkm]?m|ft)[23]")


def expand(text: str, root: Node) -> Node:
    """The tree of the query `text`, with a choice of spellings for each formula."""
    return _expanded(root) if _DIGIT_AFTER_LETTER.search(text) else root


def other_spelling(node: Node) -> Node | None:
    if isinstance(node, Word) and not node.word.isalpha():
        if _UNIT.fullmatch(node.word):
            return term(node.word[:-1] + node.word[-1].translate(_RAISE))
        if _FORMULA.fullmatch(node.word):
            return term(node.word.translate(_LOWER))
    return term(node.text.translate(_LEVEL)) if is_formula(node) and isinstance(node, Literal) else None


def is_formula(node: Node) -> bool:
    """Is it one word but for its lowered or raised digits?"""
    return isinstance(node, Literal) and bool(node.words) and node.text.translate(_LEVEL).isalnum()


def _expanded(node: Node) -> Node:
    if isinstance(node, And | Or):
        return replace(node, children=tuple(map(_expanded, node.children)))
    if isinstance(node, Not | Title | Element):
        return replace(node, child=_expanded(node.child))
    if isinstance(node, Compound) and any(map(other_spelling, node.parts)):
        return And(tuple(map(_expanded, node.parts)))
    other = other_spelling(node)
    return node if other is None else Or((node, other))
