"""What does a `winmail.dat` hold? Outlook wraps the body and attachments of a Rich Text mail in one ([MS-OXTNEF])."""

import struct
from collections.abc import Iterator
from functools import partial

from scova.pages.documents.containers.members import Members
from scova.pages.documents.containers.outlook import (
    BINARY,
    NARROW_TEXT,
    OBJECT,
    WIDE_TEXT,
    MapiProperties,
    name_of,
    read_attached_file,
    write_text,
)
from scova.pages.documents.legacy.code_pages import codec_of
from scova.pages.documents.legacy.compound import DAMAGE, u32
from scova.pages.documents.writer import HtmlWriter, UnreadableDocument

_SIGNATURE = b"\x78\x9f\x3e\x22"
_ATTRIBUTE = struct.Struct("<xH2xI")  # its id and length
_NEXT_ATTACHMENT, _CODE_PAGE, _LISTS_OF_PROPERTIES = 0x9002, 0x9007, (0x9003, 0x9005)
_SUBJECT, _ATTACHED = 0x0037, 0x3701
# The attributes that stand for a property: the subject, the body, and an attachment's short name and content.
_AS_PROPERTY = {
    0x8004: (_SUBJECT, NARROW_TEXT),
    0x800C: (0x1000, NARROW_TEXT),
    0x8010: (0x3704, NARROW_TEXT),
    0x800F: (_ATTACHED, BINARY),
}
_IS_A_LIST, _FIRST_NAMED = 0x1000, 0x8000
_GUID_BYTES = 16
_FIXED_BYTES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: _GUID_BYTES}  # The others have four.

# By key and kind.
_Values = dict[tuple[int, int], bytes]


class _Wrapped(MapiProperties):
    def __init__(self, values: _Values, codec: str) -> None:
        self._values = values
        super().__init__({key: int.from_bytes(data[:8], "little") for (key, _), data in values.items()}, codec)

    def data(self, key: int, kind: int = BINARY) -> bytes:
        return self._values.get((key, kind), b"")


def read_winmail(body: bytes, writer: HtmlWriter) -> None:
    try:
        message, *attachments = _parts(body)
    except DAMAGE as error:
        raise UnreadableDocument(f"it is damaged: {error}") from error
    writer.title = message.text(_SUBJECT)
    write_text(message, writer)
    members = Members(writer)
    for attachment in attachments:
        if not (inner := attachment.data(_ATTACHED, OBJECT)[_GUID_BYTES:]):
            read_attached_file(attachment, members)
        elif inner.startswith(_SIGNATURE):
            members.add(name_of(attachment), partial(read_winmail, inner))


def _parts(body: bytes) -> list[MapiProperties]:
    """The message, and then its attachments."""
    parts: list[_Values] = [{}]
    at, codec = len(_SIGNATURE) + 2, ""
    while at + _ATTRIBUTE.size < len(body):
        attribute, length = _ATTRIBUTE.unpack_from(body, at)
        data = body[at + _ATTRIBUTE.size : (at := at + _ATTRIBUTE.size + length)]
        at += 2  # its checksum
        if attribute == _NEXT_ATTACHMENT:
            parts.append({})
        elif attribute == _CODE_PAGE:
            codec = codec_of(u32(data))
        elif attribute in _AS_PROPERTY:
            parts[-1][_AS_PROPERTY[attribute]] = data
        elif attribute in _LISTS_OF_PROPERTIES:
            parts[-1].update(_properties(data))
    return [_Wrapped(values, codec) for values in parts]


def _properties(data: bytes) -> Iterator[tuple[tuple[int, int], bytes]]:
    at = 0

    def take(length: int) -> bytes:
        nonlocal at
        if at + length > len(data):
            raise ValueError("a property is cut short")
        start, at = at, at + length + -length % 4
        return data[start : start + length]

    for _ in range(u32(take(4))):
        kind, key = struct.unpack("<HH", take(4))
        if key >= _FIRST_NAMED:
            is_named_by_text, number = struct.unpack_from("<II", take(_GUID_BYTES + 8), _GUID_BYTES)
            take(number if is_named_by_text else 0)
        has_length = kind & ~_IS_A_LIST in (OBJECT, NARROW_TEXT, WIDE_TEXT, BINARY)
        for _ in range(u32(take(4)) if has_length or kind & _IS_A_LIST else 1):
            yield (key, kind), take(u32(take(4)) if has_length else _FIXED_BYTES.get(kind & ~_IS_A_LIST, 4))
