"""Which entry does this line of a listing describe?

Lines stay bytes, since their encoding is not known until all names have been seen. Only a space separates fields:
other bytes that look like white space are parts of letters in GBK.
"""

import re
from functools import lru_cache

from scova.sources.trees.ftp.listings.dates import (
    ANY_AMBIGUOUS_MONTH,
    LS_DATE,
    dos_time,
    ls_time,
    mlsd_time,
    month_word,
)
from scova.store.catalogs.entry_columns import UNKNOWN, Entry, EntryKind

MAX_LINE_BYTES = 16_384
_MAX_MONTH_WORDS = 1000

_FILE, _FOLDER, _LINK = int(EntryKind.FILE), int(EntryKind.FOLDER), int(EntryKind.LINK)

# Links, owner and group come between the mode and the size. A group may be missing or hold spaces, so that usual
# count is only tried first.
_UNIX = re.compile(
    rb"[ \t]*(?:\d[\d.,]*+[KMGT]? +){0,2}([-dlbcpsD])[-rwxsStTlL]{9}[^ ]? *(?:(?:[^ ]++ ++){3}|(?:[^ ]++ ++){0,8}?)"
    rb"(\d{1,18}|\d{1,3}(?:,\d{3}){1,5}|\d{1,4}(?:[.,]\d)?[KkMGT]) +(%b) (.+)" % LS_DATE,
    re.DOTALL,
)
# These dates are a column narrower than those with a time, and a space after them makes up for it.
_NARROW_DATE = re.compile(rb"[A-Za-z]{3} [ \d]\d \d{4}|\d\d?\. [^ ]+ \d{4}|\d{4}-\d\d-\d\d")


def spellings(*words: str) -> list[bytes]:
    """The words in each encoding that a listing in Chinese, Japanese or Korean may have."""
    encoded = ((word, codec) for word in words for codec in ("utf-8", "gbk", "big5", "cp932", "cp949"))
    return [raw for word, codec in encoded if (raw := word.encode(codec, "ignore")).decode(codec) == word]


_OPENING, _CLOSING = (b"|".join(map(re.escape, spellings(*signs))) for signs in ("<＜", ">＞"))
_IS_PM = dict.fromkeys(spellings("AM", "上午", "오전"), False) | dict.fromkeys(spellings("PM", "下午", "오후"), True)
# A weekday or the half of the day may come before the time. Ten spaces follow <DIR>, so one or two more belong to the
# name. A pasted listing may have none anywhere.
_DOS = re.compile(
    rb"[ \t]*(\d{4}[-/]\d\d[-/]\d\d|\d\d[-/.]\d\d[-/.](?:\d{4}|\d\d))[ \t]*(?:([^ \d]{2,9}) +)?"
    rb"(\d\d?):(\d\d)(?: ?([AP]M))?[ \t]*(?:(?:%b)(DIR|REP|JUNCTION|SYMLINKD?)(?:%b)(?: {10}(?= {0,2}[^ ])|[ \t]*)"
    rb"|(\d{1,3}(?:(?:[,.\xa0\xff]|\xc2\xa0)\d{3}){1,5}|\d{1,18})[ \t])(.+)" % (_OPENING, _CLOSING),
    re.DOTALL | re.IGNORECASE,
)
# pure-ftpd may write a link's target, spaces and all, into the type.
_MLSD = re.compile(rb"[ \t]*((?:type=os\.unix=slink:[^;]*;|[\w.-]++=[^; ]*+;)+) (.+)", re.DOTALL | re.IGNORECASE)
_FACT = re.compile(rb"([^=]+)=([^;]*);")
_ACCESS_FACTS = (b"perm", b"unix.mode", b"unix.owner", b"unix.group", b"unix.uid", b"unix.gid")
_MLSD_KINDS = {b"file": _FILE, b"dir": _FOLDER, b"cdir": _FOLDER, b"pdir": _FOLDER}


class LineReader:
    """Reads Unix, DOS and MLSD lines. `now` settles dates that have no year."""

    def __init__(self, now: int, day_first: bool = False, ambiguous: frozenset[bytes] = ANY_AMBIGUOUS_MONTH) -> None:
        self._day_first = day_first
        self.month_words = words = set[bytes]()

        @lru_cache(1 << 16)
        def read_date(text: bytes) -> int:
            if len(words) < _MAX_MONTH_WORDS and (word := month_word(text)):
                words.add(word)
            return ls_time(text, now, ambiguous)

        self._ls_time = read_date
        self.saw_dos = False
        self.unique: bytes | None = None  # what the server calls the last MLSD entry, under whatever name
        self.access = b""  # the last entry's mode and owners, as written

    def entry(self, line: bytes) -> Entry | None:
        """None if the line is no entry. The name is as written, so it may be `.` or hold slashes."""
        self.unique, self.access = None, b""
        if len(line) > MAX_LINE_BYTES:
            return None
        return self._unix(line) or self._mlsd(line) or self._dos(line)

    def _unix(self, line: bytes) -> Entry | None:
        match = _UNIX.match(line)
        if match is None:
            return None
        mode, written_size, date, name = match.groups()
        self.access = line[match.end(1) : match.start(2)]
        if name[0] == 32 and len(name) > 1 and _NARROW_DATE.fullmatch(date):
            name = name[1:]
        modified = self._ls_time(date)
        if mode == b"-":
            return name, _FILE, _size(written_size), modified
        if mode == b"l":
            return _link_name(name, _size(written_size)), _LINK, UNKNOWN, modified
        return name, _FOLDER if mode == b"d" else _FILE, UNKNOWN, modified

    def _dos(self, line: bytes) -> Entry | None:
        match = _DOS.match(line)
        if match is None:
            return None
        self.saw_dos = True
        date, word, hour, minute, half, tag, size, name = match.groups()
        modified = dos_time(date, int(hour), int(minute), _IS_PM.get(half.upper() if half else word), self._day_first)
        if tag is None:
            return name, _FILE, int(size.translate(None, b",.\xc2\xa0\xff")), modified
        if tag.upper() in (b"DIR", b"REP"):
            return name, _FOLDER, UNKNOWN, modified
        return name.rpartition(b" [")[0] or name, _LINK, UNKNOWN, modified

    def _mlsd(self, line: bytes) -> Entry | None:
        match = _MLSD.match(line)
        if match is None:
            return None
        facts = {name.lower(): value for name, value in _FACT.findall(match[1])}
        if b"type" not in facts:
            return None
        written = facts[b"type"].lower()
        kind = _MLSD_KINDS.get(written, _LINK if b"link" in written else _FILE)
        size = facts.get(b"size", b"")
        self.unique = facts.get(b"unique")
        self.access = b" ".join(facts[fact] for fact in _ACCESS_FACTS if fact in facts)
        name = {b"cdir": b".", b"pdir": b".."}.get(written, match[2])
        is_sized = kind == _FILE and size.isdigit() and len(size) <= 18
        return name, kind, int(size) if is_sized else UNKNOWN, mlsd_time(facts.get(b"modify", b""))


def _size(written: bytes) -> int:
    if written.isdigit():
        return int(written)
    power = b"KMGT".find(written[-1:].upper()) + 1
    if not power:
        return int(written.replace(b",", b""))
    return round(float(written[:-1].replace(b",", b".")) * 1024**power)


def _link_name(text: bytes, target_bytes: int) -> bytes:
    """Both the name and the target may hold an arrow. A link's size is its target's length, which tells them apart."""
    arrow = len(text) - target_bytes - 4
    if arrow > 0 and text.startswith(b" -> ", arrow):
        return text[:arrow]
    return text.partition(b" -> ")[0] or text
