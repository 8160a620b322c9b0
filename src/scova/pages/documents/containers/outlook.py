"""What does a message that Outlook saved say, with its attachments? Each property is a stream of a compound file."""

import struct
from abc import ABC, abstractmethod
from functools import partial

from scova.pages.documents.containers.mail import Envelope, write_body
from scova.pages.documents.containers.members import MAX_MEMBER_BYTES, Members
from scova.pages.documents.kinds import IMAGE, MAIL, media_type_of_name
from scova.pages.documents.legacy.code_pages import codec_of, codec_of_language
from scova.pages.documents.legacy.compound import Storage, day_of, u32
from scova.pages.documents.text.plain import decoded_leniently, write_paragraphs
from scova.pages.documents.text.rtf import read_rtf
from scova.pages.documents.writer import HtmlWriter

# The kinds of property that have no fixed size.
OBJECT, NARROW_TEXT, WIDE_TEXT, BINARY = 0x000D, 0x001E, 0x001F, 0x0102

_SUBJECT, _SENT, _ARRIVED, _SENDER, _SENDER_ADDRESS, _SENDER_SMTP = 0x0037, 0x0039, 0x0E06, 0x0C1A, 0x0C1F, 0x5D01
_RECIPIENT_KIND, _NAME, _ADDRESS, _SMTP = 0x0C15, 0x3001, 0x3003, 0x39FE
_TEXT, _RICH_TEXT, _HTML = 0x1000, 0x1009, 0x1013
_DATA, _SHORT_FILE_NAME, _FILE_NAME, _MEDIA_TYPE, _IS_HIDDEN = 0x3701, 0x3704, 0x3707, 0x370E, 0x7FFE
_HTML_CODE_PAGE, _LANGUAGE, _CODE_PAGE = 0x3FDE, 0x3FF1, 0x3FFD
_CONTENT_ID = 0x3712  # by which an HTML body shows a picture
_TO_OR_CC = (1, 2)
# What comes before the fixed-size properties of the top message, of an attached one, and of anything else.
_TOP_HEAD_BYTES, _INNER_HEAD_BYTES, _HEAD_BYTES = 32, 24, 8
# Compressed Rich Text may refer to this as if it had come before.
_RTF_PRELUDE = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor MS Sans Serif"
    rb"SymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)
_RTF_WINDOW_BYTES = 4096


class MapiProperties(ABC):
    """Of a message, a recipient or an attachment. `codec` counts where it names none of its own."""

    def __init__(self, numbers: dict[int, int], codec: str) -> None:
        self._numbers = numbers
        if code_page := self.number(_CODE_PAGE):
            codec = codec_of(code_page)
        self.codec = codec or (codec_of_language(self.number(_LANGUAGE)) if self.number(_LANGUAGE) else "")

    def number(self, key: int) -> int:
        return self._numbers.get(key, 0) & 0xFFFF

    def day(self, key: int) -> str:
        return day_of(self._numbers.get(key, 0))

    @abstractmethod
    def data(self, key: int, kind: int = BINARY) -> bytes:
        """Empty if it has no such property."""

    def text(self, *keys: int) -> str:
        """Of the first of these that it has."""
        for key in keys:
            if wide := self.data(key, WIDE_TEXT):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := self.data(key, NARROW_TEXT).rstrip(b"\0"):
                return narrow.decode(self.codec, "replace") if self.codec else decoded_leniently(narrow, None)
        return ""

    def person(self, name: int, *addresses: int) -> str:
        shown = self.text(name)
        address = next((found for found in map(self.text, addresses) if "@" in found), "")
        return f"{shown} <{address}>" if address and address != shown else shown


class _Saved(MapiProperties):
    def __init__(self, storage: Storage, head_bytes: int = _HEAD_BYTES, codec: str = "") -> None:
        self.storage = storage
        rows = storage.stream("__properties_version1.0")[head_bytes:]
        whole_rows = struct.iter_unpack("<HHIQ", rows[: len(rows) // 16 * 16])
        super().__init__({key: value for _, key, _, value in whole_rows}, codec)

    def data(self, key: int, kind: int = BINARY) -> bytes:
        return self.storage.stream(f"__substg1.0_{key:04x}{kind:04x}")

    def children(self, prefix: str) -> list["_Saved"]:
        names = sorted(name for name in self.storage.entries if name.startswith(prefix))
        return [_Saved(self.storage.folder(name), codec=self.codec) for name in names]


def read_message(storage: Storage, writer: HtmlWriter, head_bytes: int = _TOP_HEAD_BYTES) -> None:
    message = _Saved(storage, head_bytes)
    seen = (it for it in message.children("__recip_version1.0_") if it.number(_RECIPIENT_KIND) in _TO_OR_CC)
    recipients = ", ".join(it.person(_NAME, _SMTP, _ADDRESS) for it in seen)
    sender, day = message.person(_SENDER, _SENDER_SMTP, _SENDER_ADDRESS), message.day(_SENT) or message.day(_ARRIVED)
    Envelope(message.text(_SUBJECT), sender, [recipients], day).write(writer)
    write_text(message, writer)
    members = Members(writer)
    for attachment in message.children("__attach_version1.0_"):
        if (inner := f"__substg1.0_{_DATA:04x}{OBJECT:04x}") not in attachment.storage.entries:
            read_attached_file(attachment, members)
        elif "__properties_version1.0" in (folder := attachment.storage.folder(inner)).entries:
            members.add(name_of(attachment), partial(read_message, folder, head_bytes=_INNER_HEAD_BYTES))


def write_text(message: MapiProperties, writer: HtmlWriter) -> None:
    if html := message.data(_HTML):
        code_page = message.number(_HTML_CODE_PAGE)
        write_body(html.decode(codec_of(code_page), "replace") if code_page else decoded_leniently(html, None), writer)
    elif text := message.text(_HTML):
        write_body(text, writer)
    elif (text := message.text(_TEXT)).strip():
        write_paragraphs(text.replace("\r", ""), writer)
    elif rich_text := message.data(_RICH_TEXT):
        read_rtf(_expanded(rich_text), writer)


def name_of(attachment: MapiProperties) -> str:
    return attachment.text(_FILE_NAME, _SHORT_FILE_NAME, _NAME) or "attachment"


def read_attached_file(attachment: MapiProperties, members: Members) -> None:
    name = name_of(attachment)
    if not (attachment.number(_IS_HIDDEN) or (attachment.text(_CONTENT_ID) and media_type_of_name(name) == IMAGE)):
        body = attachment.data(_DATA)
        is_signed_text = attachment.text(_MEDIA_TYPE) == "multipart/signed"
        members.read(name, len(body), lambda: body, MAIL if is_signed_text else None, is_inline=is_signed_text)


def _expanded(data: bytes) -> bytes:
    """Each bit of a control byte says whether a plain byte follows, or a place and a length in what came lately."""
    if data[8:12] == b"MELA":
        return data[16:]
    out, at, size = bytearray(_RTF_PRELUDE), 16, len(_RTF_PRELUDE) + min(u32(data, 4), MAX_MEMBER_BYTES)
    while at < len(data) and len(out) < size:
        control, at = data[at], at + 1
        for bit in range(8):
            if not control >> bit & 1:
                out += data[at : (at := at + 1)]
                continue
            place, length = divmod(int.from_bytes(data[at : (at := at + 2)]), 16)
            if not 0 < (back := (len(out) - place) % _RTF_WINDOW_BYTES) <= len(out):
                return bytes(out[len(_RTF_PRELUDE) :])
            for _ in range(length + 2):
                out.append(out[-back])
    return bytes(out[len(_RTF_PRELUDE) : size])
