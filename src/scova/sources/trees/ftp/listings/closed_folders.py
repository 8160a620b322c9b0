"""Which folders does a saved listing show to be closed?

The program that made it could not look inside them, so they list as empty, just as a disk that is not mounted does.
"""

import re
from collections.abc import Iterable

from scova.sources.trees.ftp.listings.lines import LineReader
from scova.sources.trees.ftp.listings.style import ListingStyle
from scova.sources.trees.names.missing import split_path

_CLOSED_OR_DENIED = re.compile(rb"(?m)^(?:[ \t\d]*d[-rwxsStT]{6}(?!r.[xt])[-rwxtT]{3}.*|\S+: .*Permission denied.*)")
# As GNU and BSD `ls`, `find` and `tar` complain.
_DENIED = re.compile(
    rb"""(?:^\S+: |['"`]|\xe2\x80\x98)([^'"`]+?)(?:['"]|\xe2\x80\x99|: Cannot open)?: Permission denied"""
)


def closed_folder_names(blocks: Iterable[bytes], style: ListingStyle) -> set[bytes]:
    """The last steps of those that others may not read, or that the listing has a complaint about."""
    reader, names = LineReader(0), set[bytes]()
    for line in (line for block in blocks for line in _CLOSED_OR_DENIED.findall(block)):
        entry = reader.entry(line)
        path = (style.unquote or bytes)(entry[0]) if entry else denied_name(line)
        names.add(split_path(path)[1])
    return names


def denied_name(line: bytes) -> bytes:
    """The path that a complaint is about; empty for any other line."""
    match = _DENIED.search(line)
    return match[1].rpartition("‘".encode())[2] if match else b""
