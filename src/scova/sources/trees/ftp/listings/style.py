"""What did the program, terminal or editor that a saved listing came through do to it?

One line cannot tell: a name may hold quotes or a backslash, and 04/01 is a date either way round. So the listing's
start is judged as a whole, and the verdict holds for the rest.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from scova.sources.trees.ftp.listings.dates import ambiguous_months
from scova.sources.trees.ftp.listings.lines import LineReader

_EVIDENCE_BYTES = 1 << 18

_PADDED_LINES = re.compile(rb"(?m)^(?:\.(?:[/\\].*)?:|total \d+)[ \t]+$|\A(?:\n*+.*[ \t]\n){3,}+\n*\Z")
# How to tell, what to replace, and with what. A name may end in a space or hold a no-break one, so only a place where
# no name can be is proof, or every line.
_DAMAGE = [
    (re.compile(rb"\x1b\[[\d;]*m"), re.compile(rb"\x1b\[[\d;]*[mK]"), b""),
    (
        re.compile(rb"(?m)^(?:[ \d\xc2\xa0]*+[-dl][-rwxsStT]{9}|\d\d-\d\d-\d+) ?\xc2\xa0"),
        re.compile(rb"\xc2\xa0"),
        b" ",
    ),
    (_PADDED_LINES, re.compile(rb"(?<![ \t])[ \t]++\n"), b"\n"),
    # ls -F puts a slash after folders and a star after programs.
    (re.compile(rb"(?m)^d[-rwxsStT]{9}.*/$"), re.compile(rb"(?m)^(-[-rwST]{2,8}[xst].*)\*$"), rb"\1"),
]
# It would pass for a header, but the real ones start with a dot.
_TITLE = re.compile(rb"\A(\s*)(?![-dl][-r][-w])[^\s.][^\n/\\]*:(?=\n)")
_DOTTED_HEADER = re.compile(rb"(?m)^\.(?:[/\\].*)?:$")

_ESCAPE = re.compile(rb"""\\(?:#?([0-3][0-7]{2})|([ :\\"'abfnrtv]))""")
_CONTROLS = bytes.maketrans(b"abfnrtv", b"\a\b\f\n\r\t\v")
_QUOTED_PIECE = re.compile(rb"""'([^']*)'|\$'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|(\\')""")
_QUOTED = re.compile(rb"(?:%b)+/?" % _QUOTED_PIECE.pattern)
_NEEDS_QUOTES = re.compile(rb"""[ !"$&'()*;<=>?\[\\^`|]""")
_DAY_AND_MONTH = re.compile(rb"(?m)^[ \t]*(\d\d)([-/])(\d\d)[-/]\d\d.{0,10}:\d\d ?([AP]M)?")


@dataclass(frozen=True)
class ListingStyle:
    has_paths: bool = False  # until the first header, names are whole paths, as `find -ls` writes them
    unquote: Callable[[bytes], bytes] | None = None  # for names and headers
    day_first: bool = False  # in DOS dates
    is_date_order_guessed: bool = False
    month_words: frozenset[bytes] = frozenset()  # those that the listing is known to use

    @property
    def ambiguous_months(self) -> frozenset[bytes]:
        return ambiguous_months(self.month_words)


PLAIN = ListingStyle()


def tidied(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The same lines, without what was added to them."""
    repairs = None
    for block in blocks:
        is_first = repairs is None
        if repairs is None:
            repairs = [(damage, repair) for evidence, damage, repair in _DAMAGE if evidence.search(_start(block))]
        for damage, repair in repairs:
            block = damage.sub(repair, block)
        yield _TITLE.sub(rb"\1", block) if is_first and _DOTTED_HEADER.search(_start(block)) else block


def style_of(first_block: bytes) -> ListingStyle:
    start, reader = _start(first_block), LineReader(0)
    lines = [(line, reader.entry(line)) for line in start.split(b"\n")]
    above_headers = takewhile(lambda it: it[1] or not it[0].endswith(b":"), lines)
    has_paths = any(b"/" in entry[0][:-1] for _, entry in above_headers if entry)
    unquote = None if reader.saw_dos else _unquoting([entry[0] for _, entry in lines if entry], has_paths)
    return ListingStyle(has_paths, unquote, *_date_order(start), frozenset(reader.month_words))


def _start(block: bytes) -> bytes:
    return block[: block.rfind(b"\n", 0, _EVIDENCE_BYTES) + 1]


def _unquoting(names: list[bytes], has_paths: bool) -> Callable[[bytes], bytes] | None:
    """A program that quotes or escapes names leaves no space bare in any of them."""
    quoted = [name.removesuffix(b"/")[1:-1] for name in names if _QUOTED.fullmatch(name)]
    if quoted and (len(quoted) == len(names) or any(map(_NEEDS_QUOTES.search, quoted))):
        return None if any(b" " in name[1:] for name in names if not _QUOTED.fullmatch(name)) else _unquoted
    written = b"/".join(names)
    bare = _ESCAPE.sub(b"", written)
    return _unescaped if b"\\" not in bare and (has_paths or (bare != written and b" " not in bare)) else None


def _unescaped(text: bytes) -> bytes:
    return _ESCAPE.sub(lambda it: bytes([int(it[1], 8)]) if it[1] else it[2].translate(_CONTROLS), text)


def _unquoted(text: bytes) -> bytes:
    """ls sets a name that needs no quotes one space to the right, in line with those that do."""
    if not _QUOTED.fullmatch(text):
        return text.removeprefix(b" ")
    return _QUOTED_PIECE.sub(lambda it: it[1] or _unescaped(it[2] or it[3] or it[4] or b""), text)


def _date_order(text: bytes) -> tuple[bool, bool]:
    """Whether the day comes first, and whether that is a guess. Where the month does, `dir` writes AM and PM."""
    dates = _DAY_AND_MONTH.findall(text)
    day_first, month_first = any(int(it[0]) > 12 for it in dates), any(int(it[2]) > 12 for it in dates)
    if day_first != month_first or not dates:
        return day_first, False
    return all(mark == b"/" and not half for _, mark, _, half in dates), True
