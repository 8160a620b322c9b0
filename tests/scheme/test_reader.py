"""Is a program's text read as it was meant, and is any other text refused in good order?"""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.scheme import cases, value

from scova.scheme.compiling.reader import read_program
from scova.scheme.failures import SchemeError

SPELLINGS = r"""
'(1 #| outer #| inner |# |# 2 #;(3 4) #;#;5 6 7) ==> (1 2 7)
'(+ - ... -> +a 1+ .5 -1/2 1e2 #b101 #T #false) ==> (+ - ... -> +a |1+| 0.5 -1/2 100.0 5 #t #f)
'(Tea tea 茶 |two words| || |a\x41;|) ==> (Tea tea 茶 |two words| || aA)
'(#\a #\Space #\x41 #\; #\) #\x) ==> (#\a #\space #\A #\; #\) #\x)
(let ([a '[1 2]]) a) ==> (1 2)
''(a,b) ==> (quote (a (unquote b)))
"a;b#|c" ==> "a;b#|c"
"""


@pytest.mark.parametrize(("program", "expected"), cases(SPELLINGS))
def test_spelling(program, expected):
    assert value(program) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_may_have_a_mark_a_first_line_and_any_line_ends(line_end):
    lines = ["\ufeff#!/usr/bin/env -S scova scheme", "; a title", "", '\xa0(list "one', "two \\", '   three")  ', ""]
    assert value(line_end.join(lines)) == '("one\\ntwo three")'


def test_any_text_is_read_or_refused_at_a_place_within_it():
    chance = random.Random(5)
    pieces = [
        *"()[]'`,@\"|\\#;. \n\r\t\0/+-ex19é\ud800",
        "#\\",
        "#(",
        "#|",
        "|#",
        "#;",
        "\\x",
        "#e",
        "#x",
        "inf.0",
        "1e9",
    ]
    refused = 0
    for _ in range(20_000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 12)))
        try:
            read_program(text, 1000)
        except SchemeError as error:
            refused += 1
            lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            assert 1 <= error.column <= len(lines[error.line - 1])
    assert 1000 < refused < 19_000


def _string(text):
    return f"(list->string (map integer->char '({' '.join(str(ord(character)) for character in text)})))"


_TEXTS = st.text(max_size=5) | st.text("+-.#e1/|\\ inf", max_size=4)
_ATOMS = st.one_of(
    st.integers().map(str),
    st.fractions().map(str),
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.characters(codec="utf-8").map(lambda character: f"(integer->char {ord(character)})"),
    _TEXTS.map(_string),
    _TEXTS.map(lambda text: f"(string->symbol {_string(text)})"),
)


def _compound(parts):
    calls = st.tuples(st.sampled_from(["list", "vector", "cons* 0"]), st.lists(parts, max_size=3))
    return calls.map(lambda call: f"({call[0]} {' '.join(call[1])})")


@settings(max_examples=100)
@given(st.recursive(_ATOMS, _compound, max_leaves=8))
def test_what_is_written_reads_back_equal(expression):
    assert value(f"(equal? {expression} '{value(expression)})") == "#t"
