"""Which elements does a CSS selector ask for?

tinycss2 splits the text into tokens and nested blocks; the grammar of Selectors Level 4 is applied here.
"""

from typing import Any

from tinycss2.nth import parse_nth  # type: ignore[import-untyped]
from tinycss2.tokenizer import parse_component_value_list  # type: ignore[import-untyped]

from scova.errors import QueryError
from scova.query.selectors import (
    AnyOf,
    Attribute,
    Empty,
    Has,
    NoneOf,
    Nth,
    Relation,
    Selector,
    Test,
    any_of,
    containing,
    with_tests,
)

MAX_SELECTOR_CHARACTERS = 10_000
# Combinators and brackets on the way to any one part of a selector.
MAX_SELECTOR_DEPTH = 64

Token = Any

# What the element on each side of a combinator is to the one on the other: the left one, then the right one.
_COMBINATORS = {
    " ": (Relation.ANCESTOR, Relation.DESCENDANT),
    ">": (Relation.PARENT, Relation.CHILD),
    "+": (Relation.PREVIOUS_SIBLING, Relation.NEXT_SIBLING),
    "~": (Relation.EARLIER_SIBLING, Relation.LATER_SIBLING),
}
_OPERATORS = ("=", "~=", "|=", "^=", "$=", "*=")
# The HTML standard has selectors ignore the case of these attributes' values.
# fmt: off
_CASELESS = frozenset({
    "accept", "accept-charset", "align", "alink", "axis", "bgcolor", "charset", "checked", "clear", "codetype", "color",
    "compact", "declare", "defer", "dir", "direction", "disabled", "enctype", "face", "frame", "hreflang", "http-equiv",
    "lang", "language", "link", "media", "method", "multiple", "nohref", "noresize", "noshade", "nowrap", "readonly",
    "rel", "rev", "rules", "scope", "scrolling", "selected", "shape", "target", "text", "type", "valign", "valuetype",
    "vlink",
})
# fmt: on
_LINK = AnyOf((Selector("a", (Attribute("href"),)), Selector("area", (Attribute("href"),))))
_PLAIN: dict[str, tuple[Test, ...]] = {
    "root": (AnyOf((Selector("html", (NoneOf((Selector(None, (Has(Relation.PARENT, Selector(None)),)),)),)),)),),
    "empty": (Empty(),),
    "link": (_LINK,),
    "any-link": (_LINK,),
    "first-child": (Nth(0, 1),),
    "last-child": (Nth(0, 1, from_end=True),),
    "only-child": (Nth(0, 1), Nth(0, 1, from_end=True)),
    "first-of-type": (Nth(0, 1, of_type=True),),
    "last-of-type": (Nth(0, 1, from_end=True, of_type=True),),
    "only-of-type": (Nth(0, 1, of_type=True), Nth(0, 1, from_end=True, of_type=True)),
}
_NTH = ("nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type")
PSEUDO_CLASSES = (*_PLAIN, *_NTH, "not", "is", "where", "has", "contains")
_MAX_PLACE = 2**31


def parse_selector(text: str) -> Selector:
    if len(text) > MAX_SELECTOR_CHARACTERS:
        raise QueryError(f"the selector is longer than the limit of {MAX_SELECTOR_CHARACTERS:,} characters")
    # On one line, so that a token's column is its place in the whole.
    parser = _Parser(text.translate(str.maketrans("\n\r\f\ufeff", "    ")))
    try:
        tokens = parse_component_value_list(parser.text, skip_comments=True)
    except ValueError:  # Python refuses to read an integer of thousands of digits.
        raise QueryError("the selector holds a number that is too long") from None
    parser.refuse_unclosed()
    return any_of(parser.selectors(tokens, None, 0))


class _Parser:
    """`owner` is the token that some tokens are inside of; an error points there if they run out."""

    def __init__(self, text: str) -> None:
        self.text = text

    def error(self, message: str, token: Token | None) -> QueryError:
        return QueryError(message, self.text, token.source_column if token else max(len(self.text), 1))

    def refuse_unclosed(self) -> None:
        """CSS closes whatever is open at the end; one more token then lands inside it instead of after it."""
        last = parse_component_value_list(f"{self.text} ;", skip_comments=True)[-1:]
        if last != [";"]:
            raise self.error("a bracket, quote or comment here is never closed", last[0] if last else None)

    def selectors(self, tokens: list[Token], owner: Token | None, depth: int) -> list[Selector]:
        options = []
        for part in _split_at_commas(tokens):
            (lead, selector), *rest = self._chain(part, owner, depth)
            if lead != " ":
                raise self.error(f"{lead} needs a selector on its left", _without_spaces(part)[0])
            for combinator, compound in rest:
                selector = with_tests(compound, Has(_COMBINATORS[combinator][0], selector))
            options.append(selector)
        return options

    def _relative(self, tokens: list[Token], owner: Token, depth: int) -> Has:
        tests: tuple[Has, ...] = ()
        for combinator, compound in reversed(self._chain(tokens, owner, depth)):
            tests = (Has(_COMBINATORS[combinator][1], with_tests(compound, *tests)),)
        return tests[0]

    def _chain(self, tokens: list[Token], owner: Token | None, depth: int) -> list[tuple[str, Selector]]:
        """Each compound selector, with the combinator before it."""
        groups: list[tuple[str, list[Token]]] = []
        combinator: Token | None = None
        apart = True
        for token in tokens:
            if token.type == "whitespace":
                apart = True
            elif token.type == "literal" and token.value in _COMBINATORS:
                if combinator:
                    raise self.error(f"{combinator.value} needs a selector on its right", combinator)
                combinator, apart = token, True
            elif apart:
                groups.append((combinator.value if combinator else " ", [token]))
                combinator, apart = None, False
            else:
                groups[-1][1].append(token)
        if combinator:
            raise self.error(f"{combinator.value} needs a selector on its right", combinator)
        if not groups:
            raise self.error("a selector is missing here", owner)
        depth += len(groups)
        if depth > MAX_SELECTOR_DEPTH:
            raise self.error(f"the selector is nested deeper than the limit of {MAX_SELECTOR_DEPTH}", groups[-1][1][0])
        return [(mark, self._compound(group, depth)) for mark, group in groups]

    def _compound(self, tokens: list[Token], depth: int) -> Selector:
        tag = tokens[0].lower_value if tokens[0].type == "ident" else None
        rest = iter(tokens[1:] if tag or tokens[0] == "*" else tokens)
        tests: list[Test] = []
        for token in rest:
            if token.type == "hash":
                tests.append(Attribute("id", "=", token.value))
            elif token.type == "[] block":
                tests.append(self._attribute(token))
            elif token == "." and (name := next(rest, None)) and name.type == "ident":
                tests.append(Attribute("class", "~=", name.value))
            elif token == ":" and (name := next(rest, None)):
                tests += self._pseudo_class(token, name, next(rest, None) if name == ":" else None, depth)
            elif token == "|":
                raise self.error("namespaces are not supported; give the tag alone", token)
            else:
                raise self.error(f"a selector cannot have {self.text[token.source_column - 1 :][:20]!r} here", token)
        return Selector(tag, tuple(tests))

    def _attribute(self, block: Token) -> Attribute:
        tokens = _without_spaces(block.content)
        kinds = [token.type for token in tokens]
        if kinds == ["ident"]:
            return Attribute(tokens[0].value)
        if len(tokens) < 3 or kinds[:2] != ["ident", "literal"] or tokens[1].value not in _OPERATORS:
            raise self.error(
                f'an attribute test is [name] or [name="value"], with one of {" ".join(_OPERATORS)}', block
            )
        name, operator, value, *flags = tokens
        flag = flags[0].lower_value if kinds[3:] == ["ident"] else None
        if value.type not in ("ident", "string", "number") or (flags and flag not in ("i", "s")):
            raise self.error("put this attribute's value in quotes", value)
        text = value.representation if value.type == "number" else value.value
        return Attribute(name.value, operator.value, text, flag == "i" if flag else name.lower_value in _CASELESS)

    def _pseudo_class(self, colon: Token, token: Token, element: Token | None, depth: int) -> tuple[Test, ...]:
        if token == ":":
            raise self.error(f"the pseudo-element ::{_name(element)} is not supported", colon)
        name = _name(token)
        if name not in PSEUDO_CLASSES:
            supported = " ".join(f":{known}" for known in PSEUDO_CLASSES)
            raise self.error(f"the pseudo-class :{name} is not supported; these are: {supported}", colon)
        if (token.type == "function") == (name in _PLAIN):
            raise self.error(f":{name} takes {'no' if name in _PLAIN else 'an'} argument in brackets", colon)
        if name in _PLAIN:
            return _PLAIN[name]
        if name in _NTH:
            return (self._nth(name, token, depth),)
        if name == "contains":
            return self._contains(token)
        if name == "has":
            tests = tuple(self._relative(part, token, depth) for part in _split_at_commas(token.arguments))
            return tests if len(tests) == 1 else (AnyOf(tuple(Selector(None, (test,)) for test in tests)),)
        options = tuple(self.selectors(token.arguments, token, depth))
        return (NoneOf(options) if name == "not" else AnyOf(options),)

    def _nth(self, name: str, function: Token, depth: int) -> Nth:
        tokens, of_type = function.arguments, name.endswith("type")
        cut = next((i for i, token in enumerate(tokens) if token.type == "ident" and token.lower_value == "of"), None)
        try:
            series = parse_nth(tokens if of_type else tokens[:cut])
        except (StopIteration, AttributeError):  # What tinycss2 does when a sign ends the argument.
            series = None
        if series is None or max(map(abs, series)) >= _MAX_PLACE:
            raise self.error(f":{name} takes a place such as 2, odd or 3n+1", function)
        among = None if cut is None else any_of(self.selectors(tokens[cut + 1 :], function, depth))
        return Nth(series[0], series[1], "last" in name, of_type, among)

    def _contains(self, function: Token) -> tuple[Test, ...]:
        tokens = _without_spaces(function.arguments)
        if len(tokens) != 1 or tokens[0].type not in ("string", "ident"):
            raise self.error(':contains takes one text in quotes, as in :contains("green tea")', function)
        return containing(tokens[0].value)


def _name(token: Token | None) -> str:
    if token is not None and token.type in ("ident", "function"):
        return token.lower_value if token.type == "ident" else token.lower_name
    return ""


def _without_spaces(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.type != "whitespace"]


def _split_at_commas(tokens: list[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
