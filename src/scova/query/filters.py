"""What does the value after `size:`, `type:`, `site:` and their kin mean?

Each reader raises ValueError with advice, and the parser adds the column.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import cast
from urllib.parse import unquote

from scova.query import tree
from scova.query.tree import KINDS, UNBOUNDED, Filter, Node, Or, Order
from scova.text.fold import fold_text
from scova.text.languages import language_code

TYPE_GROUPS = {
    group: frozenset(types.split())
    for group, types in {
        "video": "3gp asf avi flv m2ts m4v mkv mov mp4 mpeg mpg ogv rm rmvb vob webm wmv",
        "audio": "aac aif aiff ape flac m4a mid midi mp3 oga ogg opus wav wma",
        "image": "avif bmp gif heic ico jpeg jpg png psd svg tif tiff webp",
        "archive": "7z bz2 cab gz lz lzma rar tar tbz2 tgz txz xz z zip zst",
        "document": "caj chm djvu doc docx epub md mobi odp ods odt pdf ppt pptx ps rtf txt wps xls xlsx",
        "spreadsheet": "csv ods tsv xls xlsb xlsm xlsx",
        "presentation": "key odp pps ppsx ppt pptx",
        "program": "apk appimage deb dmg exe jar msi pkg rpm whl",
        "disk": "img iso nrg qcow2 vdi vhd vhdx vmdk",
    }.items()
}

_SIZE = re.compile(r"(\d{1,19}(?:\.\d{1,19})?|\.\d{1,19}) ?(?:([kmgtp])i?)?b?", re.ASCII)
_COMPARISON = re.compile(r"([<>]?=?) ?(.*)", re.DOTALL)
_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", re.ASCII)
_SITE = re.compile(r"(?:[a-z]+://)?(?:\*?\.)?([^/:]*)(?::(\d{1,5}))?(/.*)?", re.DOTALL)
_ORDER = re.compile(r"(relevance|date|size|name)(?:-(asc|desc))?")


def read_order(value: str) -> tuple[Order, bool]:
    """The order, and whether it is the reverse of its usual direction."""
    match = _ORDER.fullmatch(value.lower())
    if not match:
        raise ValueError("use date, size, name or relevance; add -asc or -desc for the direction")
    unusual = {"relevance": "", "name": "desc"}.get(match[1], "asc")
    return cast(Order, match[1]), match[2] == unusual


def _size(value: str) -> Filter:
    low, dots, high = value.lower().partition("..")
    if dots and (low or high):
        return tree.SizeFilter(_bytes(low)[0] if low else 0, _bytes(high)[0] + 1 if high else UNBOUNDED)
    comparison, amount = cast(re.Match[str], _COMPARISON.fullmatch(low)).groups()
    size, unit = _bytes(amount)
    bounds = {">": (size + 1, UNBOUNDED), ">=": (size, UNBOUNDED), "<": (0, size), "<=": (0, size + 1)}
    return tree.SizeFilter(*bounds.get(comparison, (size, size + unit)))


def _bytes(amount: str) -> tuple[int, int]:
    """The number of bytes, and that of the amount's last digit: `1.5mb` stands for all from 1.5 up to 1.6 MB."""
    match = _SIZE.fullmatch(amount)
    if not match:
        raise ValueError("write a size such as >10mb, <=500kb or 1gb..4gb")
    unit = 1024 ** " kmgtp".index(match[2] or " ")
    whole, _, decimals = match[1].partition(".")
    scale = 10 ** len(decimals)
    return min(int(whole + decimals) * unit // scale, UNBOUNDED), max(1, unit // scale)


def _period(value: str) -> tuple[int, int]:
    """When the year, month or day starts and ends."""
    if match := _DATE.fullmatch(value):
        with suppress(ValueError, OverflowError):
            start = datetime(int(match[1]), int(match[2] or 1), int(match[3] or 1), tzinfo=UTC)
            if match[3]:
                end = start + timedelta(days=1)
            elif match[2]:
                end = (start + timedelta(days=31)).replace(day=1)
            else:
                end = start.replace(month=12, day=31) + timedelta(days=1)
            return int(start.timestamp()), int(end.timestamp())
    raise ValueError("write a date such as 2024-01-31, 2024-01 or 2024")


def _site(value: str) -> Filter:
    match = _SITE.fullmatch(fold_text(unquote(value)) if "/" in value and "%" in value else value.lower())
    if not match:
        raise ValueError("write a host such as docs.example.org, with a port or a path if you like")
    host = match[1].rstrip(".")
    if not host.isascii():
        host = host.encode("idna").decode()
    return tree.SiteFilter(host, int(match[2]) if match[2] else None, fold_text(match[3] or ""))


def _language(value: str) -> Filter:
    if code := language_code(value):
        return tree.LanguageFilter(code)
    raise ValueError("write a language code such as en, it or zh")


def _kind(value: str) -> Filter:
    kind = value.lower().removesuffix("s")
    if kind not in KINDS:
        raise ValueError(f"use one of {', '.join(KINDS)}")
    return tree.KindFilter(kind)


def _type(value: str) -> Filter:
    """A leading dot asks for that very extension, even if a group has its name."""
    name = fold_text(value).lstrip("*")
    if not name.strip("."):
        raise ValueError("write an extension such as pdf, or a group such as video")
    return tree.TypeFilter(TYPE_GROUPS.get(name) or frozenset({name.lstrip(".")}))


def _any_of(read: Callable[[str], Filter]) -> Callable[[str], Node]:
    def read_list(value: str) -> Node:
        filters = tuple(map(read, [item for item in value.split(",") if item] or [value]))
        return filters[0] if len(filters) == 1 else Or(filters)

    return read_list


FILTERS: dict[str, Callable[[str], Node]] = {
    "url": lambda value: tree.UrlFilter(fold_text(unquote(value))),
    "path": lambda value: tree.PathFilter(fold_text(unquote(value)).replace("\\", "/")),
    "site": _any_of(_site),
    "source": tree.SourceFilter,
    "lang": _any_of(_language),
    "kind": _any_of(_kind),
    "type": _any_of(_type),
    "size": _size,
    "after": lambda value: tree.DateFilter(_period(value)[1], UNBOUNDED),
    "before": lambda value: tree.DateFilter(-UNBOUNDED, _period(value)[0]),
    "year": _any_of(lambda value: tree.DateFilter(*_period(value))),
}
