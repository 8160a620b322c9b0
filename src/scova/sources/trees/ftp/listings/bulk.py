"""Which lines of a large block are ordinary `ls -l` lines, and what do they say?

This is the quick twin of `lines.LineReader`, for the files and folders that make up nearly all of a big listing:

    -rw-r--r-- LINKS OWNER GROUP SIZE (Mar  5  2019 | Mar  5 10:20 | 2019-03-05 10:20) NAME

It takes a line only where the two must agree, and leaves every other line to the other.
"""

import time
from dataclasses import dataclass

import numpy as np

from scova.columns.types import Bytes, Ints, Mask
from scova.sources.trees.ftp.listings.dates import ZONE_SECONDS, month_starts
from scova.sources.trees.ftp.listings.lines import MAX_LINE_BYTES
from scova.store.catalogs.entry_columns import UNKNOWN, EntryKind

# A block must end with this, so that a field of fixed width can be read anywhere in it.
PADDING = b"\1" * 32

_FIRST_YEAR, _YEARS = 1970, 130
_MONTH_STARTS = np.array(month_starts(_FIRST_YEAR, _YEARS))
_MONTH_NAMES = (b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec")
_SPACE, _ZERO = 32, 48
_SIZE_DIGITS = 16


def _byte_table(allowed: bytes) -> Mask:
    return np.isin(np.arange(256), list(allowed))


_IS_PERMISSION = _byte_table(b"-rwxsStT")


@dataclass(frozen=True)
class Scanned:
    """The lines that were taken, by their place among the block's lines."""

    line: Ints
    name_start: Ints
    size: Ints
    modified: Ints
    kind: Ints


def scan(data: Bytes, starts: Ints, ends: Ints, now: int) -> Scanned:
    """`starts` and `ends` bound each line of `data`, which holds no NUL."""
    first = data[starts]
    line = np.flatnonzero(((first == ord("-")) | (first == ord("d"))) & (ends - starts < MAX_LINE_BYTES))
    start, end = starts[line], ends[line]

    # A line break counts as part of a field here, so the last field of one line runs into the mode of the next.
    is_space = data == _SPACE
    fields = np.append(np.flatnonzero(is_space[:-1] > is_space[1:]) + 1, [len(data) - len(PADDING)] * 5)
    links = fields.searchsorted(start, "right")
    size_start, date_start = fields[links + 3], fields[links + 4]

    mode = _columns(data, start, 12)
    taken = _IS_PERMISSION[mode[1:10]].all(axis=0) & ((mode[10] == _SPACE) | (mode[11] == _SPACE))
    size, is_number = _sizes(data, size_start, date_start)
    modified, date_bytes, is_date = _dates(_columns(data, date_start, 17), now)
    name_start = date_start + date_bytes + 1
    taken &= is_number & is_date & (name_start < end)

    # Left over: a name with a slash, and the short names that may be `.` or `..`.
    slashes = np.append(np.flatnonzero(data == ord("/")), [len(data)])
    taken &= slashes[slashes.searchsorted(np.minimum(name_start, end))] >= end
    taken &= (end - name_start > 2) | (data[name_start] != ord("."))

    is_folder = mode[0] == ord("d")
    size[is_folder] = UNKNOWN
    kind = is_folder.astype(np.uint8) * np.uint8(EntryKind.FOLDER)
    return Scanned(line[taken], name_start[taken], size[taken], modified[taken], kind[taken])


def _columns(data: Bytes, starts: Ints, width: int) -> Bytes:
    """Row `i` holds the byte `i` places after each start."""
    windows = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
    return np.ascontiguousarray(windows[starts].view(np.uint8).reshape(-1, width).T)


def _sizes(data: Bytes, starts: Ints, next_starts: Ints) -> tuple[Ints, Mask]:
    """The number that ends one space before the next field; a second space may be the start of a padded date."""
    lengths = next_starts - 1 - starts
    is_number = (lengths > 0) & (lengths <= _SIZE_DIGITS)
    size = np.zeros(len(starts), np.int64)
    for place, column in enumerate(_columns(data, starts, _SIZE_DIGITS)[: lengths[is_number].max(initial=0)]):
        digit, inside = column - np.uint8(_ZERO), lengths > place
        is_number &= (digit < 10) | ~inside
        size = np.where(inside, size * 10 + digit, size)
    return size, is_number


def _dates(text: Bytes, now: int) -> tuple[Ints, Ints, Mask]:
    """Each date's moment, its length, and whether it is one of the three shapes and exists."""
    digits = text - np.uint8(_ZERO)
    is_digit = digits < 10
    digits *= is_digit

    def shaped(shape: bytes) -> Mask:
        """In a shape, `9` is a digit, `_` a digit or a space and `?` anything."""
        fits = np.ones(text.shape[1], np.bool_)
        for place, sign in enumerate(shape):
            if sign == ord("9"):
                fits &= is_digit[place]
            elif sign == ord("_"):
                fits &= is_digit[place] | (text[place] == _SPACE)
            elif sign != ord("?"):
                fits &= text[place] == sign
        return fits

    def number(place: int) -> Ints:
        return (digits[place] * np.uint8(10) + digits[place + 1]).astype(np.int32)

    has_year, has_clock, is_iso = shaped(b"??? _9  9999 "), shaped(b"??? _9 99:99 "), shaped(b"9999-99-99 99:99 ")
    named_month = np.zeros(text.shape[1], np.int32)
    for month_number, name in enumerate(_MONTH_NAMES, 1):
        named_month[shaped(name)] = month_number
    horizon = now + ZONE_SECONDS
    year = np.where(has_year, number(8) * 100 + number(10), time.gmtime(horizon).tm_year)
    year = np.where(is_iso, number(0) * 100 + number(2), year) - _FIRST_YEAR
    month, day = np.where(is_iso, number(5), named_month), np.where(is_iso, number(8), number(4))
    hour, minute = (
        np.where(is_iso, number(11), number(7) * has_clock),
        np.where(is_iso, number(14), number(10) * has_clock),
    )

    is_date = (has_year | has_clock | is_iso) & (year >= has_clock) & (year < _YEARS) & (month > 0) & (month <= 12)
    is_date &= (day > 0) & (hour < 24) & (minute < 60)
    months = (year * 12 + month - 1) * is_date
    into_month = (day - 1) * 86400 + hour * 3600 + minute * 60
    months -= 12 * (is_date & has_clock & (_MONTH_STARTS[months] + into_month > horizon))
    modified = _MONTH_STARTS[months] + into_month
    return modified, np.where(is_iso, 16, 12), is_date & (modified < _MONTH_STARTS[months + 1])
