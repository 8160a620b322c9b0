"""Which expressions does a program's text hold?"""

import re
from dataclasses import dataclass

from scova.scheme.compiling.syntax import Form, Name, Syntax, VectorForm, join_form
from scova.scheme.failures import IncompleteError, LimitError, SchemeError
from scova.scheme.numerals import read_number
from scova.scheme.values import Char, Position

MAX_PROGRAM_CHARACTERS = 1_000_000
MAX_NESTING = 150

CHARACTER_NAMES = {
    "alarm": "\a",
    "backspace": "\b",
    "delete": "\x7f",
    "escape": "\x1b",
    "newline": "\n",
    "null": "\0",
    "return": "\r",
    "space": " ",
    "tab": "\t",
}
ESCAPES = {"a": "\a", "b": "\b", "t": "\t", "n": "\n", "r": "\r", '"': '"', "\\": "\\", "|": "|"}
_QUOTES = {"'": "quote", "`": "quasiquote", ",": "unquote", ",@": "unquote-splicing"}
_CLOSERS = {"(": ")", "#(": ")", "[": "]"}
_BOOLEANS = {"#t": True, "#true": True, "#f": False, "#false": False}
_ATOM_CHARACTER = r"""[^\s()\[\]";'`,|]"""
_TOKEN = re.compile(
    rf"""(?:\s++|;[^\n]*|\A\#![/ ][^\n]*)*+
    (?: (?P<name>[a-zA-Z]{_ATOM_CHARACTER}*)
      | (?P<open>[(\[]|\#\(|['`]|,@?|\#;)
      | (?P<close>[)\]])
      | (?P<quoted>"(?:[^"\\]|\\.)*+"|\|(?:[^|\\]|\\.)*+\|)
      | (?P<comment>\#\|)
      | (?P<character>\#\\(?:{_ATOM_CHARACTER}+|.))
      | (?P<atom>{_ATOM_CHARACTER}+)
      | (?P<unclosed>["|])
      | (?P<end>\Z))""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"#\||\|#")
_ESCAPE = re.compile(r"\\(?:[xX]([0-9a-fA-F]+);|([ \t]*\n[ \t]*)|(.))", re.DOTALL)
_HEX_CHARACTER = re.compile(r"[xX]([0-9a-fA-F]+)")


@dataclass(eq=False, slots=True)
class _Open:
    """A bracket, quote mark or `#;` that still waits for its contents."""

    mark: str
    position: Position
    items: list[Syntax]
    dot: int | None = None


def read_program(text: str, max_number_bits: int) -> list[tuple[Syntax, Position]]:
    """Every top-level expression, with where it starts."""
    if len(text) > MAX_PROGRAM_CHARACTERS:
        raise LimitError(f"the program passed the length limit of {MAX_PROGRAM_CHARACTERS:,} characters")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    program: list[tuple[Syntax, Position]] = []
    stack: list[_Open] = []
    offset = 0
    while match := _TOKEN.match(text, offset):
        kind = match.lastgroup or "end"
        start, offset = match.span(kind)
        token, position = text[start:offset], (text, start)
        if kind == "name":
            _deliver(Name(token, position), position, stack, program)
        elif kind == "open":
            if len(stack) == MAX_NESTING:
                raise LimitError(f"the program passed the nesting limit of {MAX_NESTING} brackets", position)
            stack.append(_Open(token, position, []))
        elif kind == "close":
            if not stack:
                raise SchemeError(f"this {token} closes nothing", position)
            opened = stack.pop()
            _deliver(_close(opened, token, position), opened.position, stack, program)
        elif kind == "comment":
            offset = _skip_comment(text, offset, position)
        elif kind == "unclosed":
            raise IncompleteError(f"this {token} is never closed", position)
        elif kind == "end":
            break
        elif token == ".":
            if not stack or stack[-1].mark not in "([" or not stack[-1].items or stack[-1].dot is not None:
                raise SchemeError("a dot belongs before the last item of a list", position)
            stack[-1].dot = len(stack[-1].items)
        else:
            _deliver(_read_atom(kind, token, position, max_number_bits), position, stack, program)
    if stack:
        problem = "is never closed" if stack[-1].mark in _CLOSERS else "needs an expression after it"
        raise IncompleteError(f"this {stack[-1].mark} {problem}", stack[-1].position)
    return program


def character_of(code: int) -> str | None:
    """None for a number that is not a Unicode scalar value."""
    return chr(code) if 0 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else None


def _deliver(syntax: Syntax, position: Position, stack: list[_Open], program: list[tuple[Syntax, Position]]) -> None:
    while stack and stack[-1].mark in _QUOTES:
        quote = stack.pop()
        position = quote.position
        syntax = Form([Name(_QUOTES[quote.mark], position), syntax], None, position)
    if not stack:
        program.append((syntax, position))
    elif stack[-1].mark == "#;":
        stack.pop()
    else:
        stack[-1].items.append(syntax)


def _close(opened: _Open, closer: str, position: Position) -> Syntax:
    if opened.mark not in _CLOSERS:
        raise SchemeError(f"this {opened.mark} needs an expression after it", opened.position)
    if closer != _CLOSERS[opened.mark]:
        raise SchemeError(f"expected {_CLOSERS[opened.mark]} here, found {closer}", position)
    if opened.mark == "#(":
        return VectorForm(opened.items, opened.position)
    if opened.dot is None:
        return Form(opened.items, None, opened.position)
    if opened.dot != len(opened.items) - 1:
        raise SchemeError("a dot must be followed by exactly one item", position)
    return join_form(opened.items[:-1], opened.items[-1], opened.position)


def _skip_comment(text: str, offset: int, position: Position) -> int:
    depth = 1
    for edge in _COMMENT_EDGE.finditer(text, offset):
        depth += 1 if edge[0] == "#|" else -1
        if depth == 0:
            return edge.end()
    raise IncompleteError("this #| comment is never closed", position)


def _read_atom(kind: str, token: str, position: Position, max_number_bits: int) -> Syntax:
    if kind == "quoted":
        text = _unescape(token[1:-1], position) if "\\" in token else token[1:-1]
        return text if token[0] == '"' else Name(text, position)
    if kind == "character":
        return _read_character(token[2:], position)
    if token[0] in "0123456789+-.#":
        try:
            number = read_number(token, max_number_bits)
        except LimitError as error:
            error.position = position
            raise
        if number is not None:
            return number
    if token[0] == "#":
        if token.lower() in _BOOLEANS:
            return _BOOLEANS[token.lower()]
        raise SchemeError(f"{token[:40]} is not a syntax that this Scheme reads", position)
    if token[0] in "“”":
        raise SchemeError('a string takes straight quotes ("), not curly ones', position)
    return Name(token, position)


def _read_character(name: str, position: Position) -> Char:
    character = name if len(name) == 1 else CHARACTER_NAMES.get(name.lower())
    if character is None and (code := _HEX_CHARACTER.fullmatch(name)):
        character = character_of(int(code[1], 16))
    if character is None:
        raise SchemeError(f"#\\{name[:40]} is not a character", position)
    return Char(character)


def _unescape(text: str, position: Position) -> str:
    def replace(escape: re.Match[str]) -> str:
        code, line_break, letter = escape.groups()
        character = "" if line_break else character_of(int(code, 16)) if code else ESCAPES.get(letter)
        if character is None:
            raise SchemeError(f"{escape[0][:40]} is not an escape; write a backslash as \\\\", position)
        return character

    return _ESCAPE.sub(replace, text)
