"""What does a mail say, with its attachments? Of its headers only those that a reader sees, and never Bcc."""

import email
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from functools import partial
from typing import NamedTuple

from scova.pages.documents import kinds
from scova.pages.documents.containers.members import Members
from scova.pages.documents.findings import PASSWORD
from scova.pages.documents.text.embedded_html import write_html
from scova.pages.documents.text.plain import decoded_leniently, write_paragraphs
from scova.pages.documents.writer import HtmlWriter, UnpublishedDocument, UnreadableDocument

_NEXT_MESSAGE = re.compile(rb"^From \S[^\n]*\n(?=[\w-]+:)", re.MULTILINE)
_QUOTED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_THUNDERBIRD_DELETED = 0x0008


class Envelope(NamedTuple):
    subject: str
    sender: str
    recipients: list[str]
    day: str

    def write(self, writer: HtmlWriter) -> None:
        writer.title = self.subject
        writer.properties = {"author": parseaddr(self.sender)[0] or self.sender, "date": self.day}
        for line in (self.sender, *self.recipients):
            writer.block("p", line)


def read_mail(body: bytes, writer: HtmlWriter) -> None:
    message = _parsed(body)
    if not message.keys():
        raise UnreadableDocument("it is damaged or not a mail: it has no headers")
    _write_message(message, writer)


def read_mailbox(body: bytes, writer: HtmlWriter) -> None:
    """A deleted message stays in the file until the folder is compacted, and is left out."""
    starts = list(_NEXT_MESSAGE.finditer(body))
    if not starts and body.strip():
        raise UnreadableDocument("it is damaged or not a mailbox: no message starts with a From line")
    members = Members(writer)
    for number, start in enumerate(starts, 1):
        end = starts[number].start() if number < len(starts) else len(body)
        members.add(f"message-{number}", partial(_write_unless_deleted, body[start.end() : end]))
        if members.is_full:
            break


def _write_unless_deleted(body: bytes, writer: HtmlWriter) -> None:
    message = _parsed(_QUOTED_FROM.sub(rb"\1", body))
    status = _header(message, "X-Mozilla-Status")
    flags = int(status, 16) if re.fullmatch("[0-9a-fA-F]{4}", status) else 0
    if flags & _THUNDERBIRD_DELETED or "D" in _header(message, "X-Status"):
        raise UnpublishedDocument("it is marked as deleted")
    _write_message(message, writer)


def _parsed(body: bytes) -> Message:
    try:
        return email.message_from_bytes(body.removeprefix(b"\xef\xbb\xbf").lstrip())
    except RecursionError:
        raise UnreadableDocument("its parts nest too deep") from None


def _write_message(message: Message, writer: HtmlWriter) -> None:
    day = ""
    with suppress(ValueError, OverflowError):
        day = parsedate_to_datetime(_header(message, "Date")).date().isoformat()
    subject, sender, *recipients = (_header(message, name) for name in ("Subject", "From", "To", "Cc"))
    Envelope(subject, sender, recipients, day).write(writer)
    _write_part(message, writer, Members(writer))


def _write_part(part: Message, writer: HtmlWriter, members: Members, *, is_resource: bool = False) -> None:
    """A resource is something that an HTML body is drawn with, such as a logo."""
    media_type, name = part.get_content_type(), _decoded_header(part.get_filename() or "")
    inner = [it for it in part.get_payload() if isinstance(it, Message)] if part.is_multipart() else []
    is_attached = part.get_content_disposition() == "attachment"
    if media_type in _ENCRYPTED:
        writer.note_unread(PASSWORD, "its text is encrypted or sealed")
    elif media_type == kinds.MAIL and inner:
        members.add(name or "message", partial(_write_message, inner[0]))
    elif media_type == "multipart/alternative" and inner:
        readable = [it for it in inner if it.is_multipart() or it.get_content_type() in (kinds.HTML, kinds.PLAIN_TEXT)]
        _write_part((readable or inner)[-1], writer, members)
    elif part.is_multipart():
        for order, child in enumerate(inner):
            _write_part(child, writer, members, is_resource=order > 0 and media_type == "multipart/related")
    elif media_type in (kinds.HTML, kinds.PLAIN_TEXT) and not (name or is_attached):
        text, charset = _payload(part), part.get_content_charset()
        if media_type == kinds.PLAIN_TEXT:
            write_paragraphs(decoded_leniently(text, charset), writer)
        else:
            write_body(decoded_leniently(text, charset), writer)
    elif media_type not in _SIGNATURES and (is_attached or not (is_resource and _is_decoration(media_type))):
        body, named = _payload(part), kinds.media_type_of(media_type, "mail://attachment/", name)
        named = kinds.media_type_of_name(name) if kinds.media_type_of_name(name) == kinds.CODE else named
        text_charset = part.get_content_charset() if part.get_content_charset() != "us-ascii" else None
        members.read(name or "attachment", len(body), lambda: body, named, text_charset)


def write_body(html: str, writer: HtmlWriter) -> None:
    """Newsletters say `noindex` for the sake of their copy on the web, which this is not."""
    write_html(html, None, writer, heeds_robots=False)


def _is_decoration(media_type: str) -> bool:
    return kinds.kind_of(media_type) is kinds.Kind.UNREAD


def _payload(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _header(message: Message, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    return _decoded_header(raw)


def _decoded_header(raw: str) -> str:
    """Its words may be encoded as the standard says, or be bare bytes in any charset."""
    text = " ".join(raw.split())
    if re.search("[\udc80-\udcff]", text):
        return decoded_leniently(text.encode(errors="surrogateescape"), None)
    if "=?" in text and text.isascii():
        with suppress(HeaderParseError):
            pieces = decode_header(text)
            return "".join(it if isinstance(it, str) else decoded_leniently(it, charset) for it, charset in pieces)
    return text
