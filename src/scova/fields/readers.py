"""What does the value after `size:`, `type:`, `site:` and their kin mean?

Each reader is a `FilterReader`. It raises ValueError with advice, and the parser adds the column.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import cast
from urllib.parse import unquote

from scova.errors import Message
from scova.fields.filters import (
    UNBOUNDED,
    AddressFilter,
    Filter,
    FilterReader,
    LabelFilter,
    RangeFilter,
    SiteFilter,
    SourceFilter,
    UnknownFilter,
)
from scova.fields.values import value_key
from scova.text.fold import fold_text
from scova.text.languages import language_code
from scova.text.sizes import read_size

# As a value of `type:`, `lang:` or `year:`, this finds what has none.
UNKNOWN = "?"
KINDS = ("page", "document", "file", "folder", "link")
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

# Compiled on first use: every process reads the table of fields, and few read a filter.
_COMPARISON = r"(?s)([<>]?=?) ?(.*)"
_DATE = r"(?a)(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?"
_SITE = r"(?s)(?:[a-z]+://)?(?:\*?\.)?([^/:]*)(?::(\d{1,5}))?(/.*)?"


def any_of(read: Callable[[str, str], Filter]) -> FilterReader:
    """A reader that takes several values, with commas between."""

    def read_list(field: str, value: str) -> Filter | list[Filter]:
        items = [item for item in value.split(",") if item] or [value]
        filters = [read(field, item) for item in items]
        return filters[0] if len(filters) == 1 else filters

    return read_list


def or_unknown(read: Callable[[str, str], Filter]) -> Callable[[str, str], Filter]:
    return lambda field, value: UnknownFilter(field) if value == UNKNOWN else read(field, value)


def label(field: str, value: str) -> Filter:
    return LabelFilter(field, frozenset({fold_text(value)}))


def one_of_labels(field: str, value: str) -> Filter:
    """For a field that holds several. A comma is part of the value, as in `Smith, Jane`."""
    return LabelFilter(field, frozenset({value_key(value)}))


def kind(field: str, value: str) -> Filter:
    singular = value.lower().removesuffix("s")
    if singular not in KINDS:
        raise ValueError(Message("use one of {choices}", choices=", ".join(KINDS)))
    return label(field, singular)


def language(field: str, value: str) -> Filter:
    if code := language_code(value):
        return label(field, code)
    raise ValueError(Message("write a language code such as en, it or zh"))


def file_type(field: str, value: str) -> Filter:
    """A group or an extension, perhaps `tar.gz`. A leading dot asks for the extension even if a group has its name."""
    name = fold_text(value).lstrip("*")
    if not name.strip("."):
        raise ValueError(Message("write an extension such as pdf, or a group such as video"))
    return LabelFilter(field, TYPE_GROUPS.get(name) or frozenset({name.lstrip(".")}))


def extension_as_typed(extension: str) -> str:
    return f".{extension}" if extension in TYPE_GROUPS else extension


def size(field: str, value: str) -> Filter:
    least, dots, most = value.lower().partition("..")
    if dots and (least or most):
        low = _bytes(least)[0] if least else 0
        high = _bytes(most)[0] + 1 if most else UNBOUNDED
        return RangeFilter(field, low, high)
    comparison, amount = cast(re.Match[str], re.fullmatch(_COMPARISON, least)).groups()
    count, step = _bytes(amount)
    bounds = {">": (count + 1, UNBOUNDED), ">=": (count, UNBOUNDED), "<": (0, count), "<=": (0, count + 1)}
    return RangeFilter(field, *bounds.get(comparison, (count, count + step)))


def after(field: str, value: str) -> Filter:
    return RangeFilter(field, _period(value)[1], UNBOUNDED)


def before(field: str, value: str) -> Filter:
    return RangeFilter(field, -UNBOUNDED, _period(value)[0])


def during(field: str, value: str) -> Filter:
    return RangeFilter(field, *_period(value))


def source(field: str, value: str) -> Filter:
    return SourceFilter(value)


def url(field: str, value: str) -> Filter:
    return AddressFilter(fold_text(unquote(value)), whole_url=True)


def path(field: str, value: str) -> Filter:
    return AddressFilter(fold_text(unquote(value)).replace("\\", "/"), whole_url=False)


def site(field: str, value: str) -> Filter:
    has_encoded_path = "/" in value and "%" in value
    match = re.fullmatch(_SITE, fold_text(unquote(value)) if has_encoded_path else value.lower())
    if match:
        host, port, folder = match[1].rstrip("."), match[2], match[3] or ""
        with suppress(UnicodeError):
            host = host if host.isascii() else host.encode("idna").decode()
            return SiteFilter(host, int(port) if port else None, fold_text(folder))
    raise ValueError(Message("write a host such as docs.example.org, with a port or a path if you like"))


def _bytes(amount: str) -> tuple[int, int]:
    """The number of bytes, and that of the amount's last digit: `1.5mb` stands for all from 1.5 up to 1.6 MB."""
    if not (written := read_size(amount)):
        raise ValueError(Message("write a size such as >10mb, <=500kb or 1gb..4gb"))
    return min(written.size_bytes, UNBOUNDED), written.step_bytes


def _period(value: str) -> tuple[int, int]:
    """When the year, month or day starts and ends."""
    if match := re.fullmatch(_DATE, value):
        with suppress(ValueError, OverflowError):
            start = datetime(int(match[1]), int(match[2] or 1), int(match[3] or 1), tzinfo=UTC)
            if match[3]:
                end = start + timedelta(days=1)
            elif match[2]:
                end = (start + timedelta(days=31)).replace(day=1)
            else:
                end = start.replace(month=12, day=31) + timedelta(days=1)
            return int(start.timestamp()), int(end.timestamp())
    raise ValueError(Message("write a date such as 2024-01-31, 2024-01 or 2024"))
